#pragma once

#include "expr/code.h"

namespace kiln {

/// Random points on a surface, with its attributes. `density` gives how many a square metre at each triangle's centre,
/// before those within `spacing` of another are dropped.
Attributes scatter(const Mesh& surface, const Code& density, float spacing, std::int32_t seed);

/// Sets `rotation` so that +Y follows `normal`, after any rotation that the points had.
void alignToNormals(Attributes& points);

}  // namespace kiln
