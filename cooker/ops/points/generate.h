// Points in a box, at random or on a grid.
#pragma once

#include "values/geometry.h"

namespace kiln {

/// Points in a centred box. Each depends only on the seed and its id.
Attributes randomPoints(std::size_t count, vec3 size, std::int32_t seed);

/// Points that span a centred box, X fastest and Y slowest. A single row stands in the middle.
Attributes gridPoints(vec3 counts, vec3 size);

}  // namespace kiln
