// The loops over rows that turn a sequence's residuals back into columns.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sequence_format.h"

namespace kiln::runtime::sequence {

/// Widens packed residuals to one word each. `packed` must have `residualBytes(words.size(), bits)` bytes.
void unpackResiduals(ByteSpan packed, unsigned bits, std::span<std::uint32_t> words);

/// Turns residuals into the component's words, in place. `track` must have begun the frame.
void addPrediction(Predictor predictor, const Track& track, std::span<std::uint32_t> words);

/// Writes a column's one to four components row by row (xyzxyz...), with quantised words turned back into floats.
/// Throws a Damaged failure if a track has another number of rows.
void interleaveTracks(const std::vector<const Track*>& tracks, std::size_t rows, std::uint32_t* out);

}  // namespace kiln::runtime::sequence
