// Samples a cooked vector field.
#pragma once

#include "kiln/runtime/frame.h"
#include "kiln/runtime/output.h"

namespace kiln::runtime {

/// The wind in one frame of a field output, at a place relative to the output's origin. The wind is interpolated
/// trilinearly between the samples, and is zero outside the lattice or for any other kind of output.
std::array<float, 3> sampleField(const Output& field, const Frame& frame, const std::array<float, 3>& place);

}  // namespace kiln::runtime
