// Subdividing and welding meshes.
#pragma once

#include "values/geometry.h"

namespace kiln {

/// Cuts each triangle into four, `levels` times. With `smooth`, Loop's rules round the surface, across seams too.
Mesh subdivide(Mesh mesh, int levels, bool smooth);

/// Moves vertices within `distance` of an earlier one onto it, drops triangles that collapse, and shares vertices that
/// have become equal. Without `keepSeams` one position is one vertex, shaded smooth.
Mesh weld(const Mesh& mesh, float distance, bool keepSeams);

}  // namespace kiln
