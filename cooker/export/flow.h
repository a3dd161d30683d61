// Optical flow between two pictures, by Lucas and Kanade's method, from coarse to fine.
#pragma once

#include "preview/film.h"

namespace kiln::exports {

/// For each pixel of `from`, the offset in pixels at which its content appears in `to`. The motion is estimated from
/// the pictures alone, so it works for smoke as well as for solid things.
preview::Grid<vec2> opticalFlow(const formats::Pixels8& from, const formats::Pixels8& to);

}  // namespace kiln::exports
