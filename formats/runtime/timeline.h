// How the loader's players turn a time into a frame.
#pragma once

#include "kiln/runtime/output.h"

namespace kiln::runtime {

/// A time as a fractional frame number of the output, before any looping or holding.
inline double framePositionAt(const Output& output, double seconds) {
    // Without the margin, rounding could put the exact start of a frame at the end of the frame before.
    constexpr double roundingMargin = 1e-6;
    return seconds * output.fps + roundingMargin;
}

}  // namespace kiln::runtime
