// What OpenVDB does for Kiln. Its errors come as std::invalid_argument.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "math/geometry.h"

namespace kiln {

/// Bricks of 8 cells a side, with X fastest and then Y, in no particular order.
struct VdbGrid {
    std::string name;
    float cell = 1;
    vec3 origin{0};
    float band = 0;  ///< Above 0 for a level set.
    std::vector<glm::ivec3> bricks;
    std::vector<std::vector<float>> components;  ///< One or three.
};

struct VdbSurface {
    std::vector<vec3> points;
    std::vector<std::uint32_t> triangles;
    std::vector<std::array<std::uint32_t, 4>> quads;
};

struct VdbModule {
    static constexpr auto name = "vdb";

    VdbGrid (*fromMesh)(const VdbSurface& mesh, float cell, float band);
    VdbSurface (*toMesh)(const VdbGrid& levelSet);
    VdbGrid (*smoothed)(const VdbGrid& levelSet, int steps);
    /// The float and vector grids of a file. It refuses those of more than `mostBricks`.
    std::vector<VdbGrid> (*read)(const std::string& file, std::size_t mostBricks);
    /// A file whose bytes depend on nothing else. `identity` has 32 hex digits, and `fps` may be 0.
    std::string (*write)(std::span<const VdbGrid> grids, const std::string& identity, double fps);
};

}  // namespace kiln
