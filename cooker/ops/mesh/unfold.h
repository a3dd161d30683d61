#pragma once

#include <span>
#include <vector>

#include "math/geometry.h"

namespace kiln {

/// Collapsing edges leaves a few slivers that stand on edge or face backward. This flips an edge of each where that
/// brings both triangles back in line with the vertex normals. Seams, borders and the triangle count stay as they are.
void unfoldSlivers(std::span<std::uint32_t> indices, std::span<const vec3> positions, std::span<const vec3> normals);

}  // namespace kiln
