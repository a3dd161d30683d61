// Scattering points over a surface.
#pragma once

#include "expr/code.h"

namespace kiln {

/// Random points on a surface, with its attributes. `density` runs at each triangle's centre and gives the points for
/// each square metre. Points within `spacing` of another are then dropped.
Attributes scatter(const Mesh& surface, const Code& density, float spacing, std::int32_t seed);

/// Sets `rotation` so that +Y follows `normal`, after any rotation that the points had.
void alignToNormals(Attributes& points);

}  // namespace kiln
