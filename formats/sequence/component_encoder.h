// Encodes one component of a column as a sequence's residuals.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/sequence_format.h"

namespace kiln::formats {

struct EncodedComponent {
    runtime::sequence::Predictor predictor{};
    std::int8_t exponent = runtime::sequence::lossless;
    std::uint8_t bits = 0;  ///< The width of each residual.
    std::vector<std::byte> residuals;
};

/// Quantises one component of one frame, picks its best predictor and packs what is left over. Advances `track`.
/// `precision` is 0 for words that must come back exactly.
EncodedComponent encodeComponent(std::span<const std::uint32_t> source, float precision, std::uint32_t frame,
                                 bool startsGroup, const runtime::sequence::RowMatch& match,
                                 runtime::sequence::Track& track);

}  // namespace kiln::formats
