// Cutting a convex solid down to the Voronoi cell of one site.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "math/geometry.h"

namespace kiln {

struct ShardCorner {
    glm::dvec3 position;
    glm::dvec2 weights{0};  ///< The weights of the second and third vertex of the face's triangle.
};

/// A convex polygon: what is left of one of the solid's triangles, or a cut.
struct ShardFace {
    std::vector<ShardCorner> corners;
    std::optional<std::uint32_t> triangle;  ///< A cut has none.
    glm::dvec3 cutNormal{0};

    bool isCut() const { return !triangle.has_value(); }
};

/// The faces of the part of a closed convex solid that is nearer to site `ownSite` than to any other. Of several sites
/// at one position only the first gets any faces. Corners within `tolerance` of a cutting plane count as on it.
std::vector<ShardFace> shardAroundSite(std::vector<ShardFace> faces, std::span<const vec3> sites, std::size_t ownSite,
                                       double tolerance);

}  // namespace kiln
