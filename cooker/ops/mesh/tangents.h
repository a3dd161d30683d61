// Tangents for normal maps.
#pragma once

#include "values/geometry.h"

namespace kiln {

/// Adds a vec4 `tangent` in MikkTSpace's convention as glTF uses it: xyz runs along u, and `cross(normal, xyz) * w`
/// points up the texture. A vertex where the UVs mirror is split. Normals must have unit length.
Mesh withTangents(Mesh mesh);

}  // namespace kiln
