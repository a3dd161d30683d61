// Joining several geometries into one.
#pragma once

#include <functional>

#include "values/geometry.h"

namespace kiln {

/// Joins meshes with meshes, points with points, and so on. Of n inputs, the ids of input k become `id * n + k`, as
/// `interleavedIds` describes. `isAnimated` says whether the inputs change with time.
/// Inputs that come and go need `keys`, one for each, from which their ids then follow in place of n and k.
Geometry merge(std::span<const GeometryPtr> inputs, bool isAnimated, std::span<const std::uint32_t> keys = {});

/// Puts the parts that a shape's mesh was broken into in the place of that mesh, beside all else that the shape holds.
Geometry withPartsForMesh(Geometry shape, Geometry parts, bool isAnimated);

/// If any of the meshes has a `tangent`, gives the others that attribute's default: what a bake derives from their UVs.
void fillMissingTangents(std::vector<Mesh>& meshes);

/// Changes each level of detail of a mesh on its own.
Mesh mapLevels(const Mesh& mesh, const std::function<Mesh(const Mesh&)>& change);

/// Leaves ids as they are. An empty list gives an empty mesh.
Mesh mergeMeshes(std::span<const Mesh> meshes);

}  // namespace kiln
