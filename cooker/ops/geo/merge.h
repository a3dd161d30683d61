// Joining several geometries into one.
#pragma once

#include "values/geometry.h"

namespace kiln {

/// Joins meshes with meshes, points with points, and so on. Of n inputs, the ids of input k become `id * n + k`.
Geometry merge(std::span<const GeometryPtr> inputs);

/// Leaves ids as they are. An empty list gives an empty mesh.
Mesh mergeMeshes(std::span<const Mesh> meshes);

}  // namespace kiln
