// What the bake derives from the way in which points are drawn.
#pragma once

#include "kiln/runtime/output.h"
#include "values/geometry.h"

namespace kiln {

/// The points of the paths, with each path's number as the attribute `strand`. For a ribbon, a closed path repeats its
/// first point at its end.
Attributes pathsAsStrands(const Paths& paths, runtime::Draw draw);

/// A box that holds the points as they are drawn, with their sizes and tails.
Box drawnBounds(const Attributes& points, runtime::Draw draw);

}  // namespace kiln
