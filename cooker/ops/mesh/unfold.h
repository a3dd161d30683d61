// Repairing the triangles that simplification has folded over.
#pragma once

#include <cstdint>
#include <span>

#include "math/geometry.h"

namespace kiln {

/// Collapsing edges leaves a few slivers that stand on edge or face backward. This flips an edge of each sliver,
/// if the flip brings both triangles back in line with the vertex normals. Seams, borders and the triangle count stay.
void unfoldSlivers(std::span<std::uint32_t> indices, std::span<const vec3> positions, std::span<const vec3> normals);

}  // namespace kiln
