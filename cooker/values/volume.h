#pragma once

#include "values/geometry.h"
#include "values/voxels.h"

namespace kiln {

using runtime::brickCells;
using runtime::brickSide;

/// What only a level set has. Its one layer is `distance`, which is below 0 inside.
struct Surface {
    float band = 0;  ///< Distances stop here, and bricks that are all further off are left out.
    std::vector<std::shared_ptr<const Mesh>> sources;  ///< The meshes that it was made from, for materials and edges.
    float drift = 0;                                   ///< How far it may have moved from them.
};

/// Layers of numbers over the bricks of an endless grid. Cell (0, 0, 0) is centred on `origin`.
class Volume {
public:
    /// `firsts` are the first cells of the bricks, ordered by Z, Y and X, and `cells` has 512 rows for each.
    Volume(float cellSize, vec3 centre, std::vector<ivec3> firsts, Attributes cells,
           std::optional<Surface> ofLevelSet = {});

    /// `distance`, else `density`, else its first.
    const std::string& mainLayer() const;
    /// Where there is no brick a level set is at its band, inside or out, and anything else is 0.
    float at(const float* values, ivec3 place) const;
    /// Trilinear.
    float sample(const float* values, vec3 position) const;
    const float* distances() const { return layers.at("distance").floats().data(); }

    vec3 centreOf(ivec3 place) const { return origin + vec3(place) * cell; }
    Box bounds() const;

    float cell;
    vec3 origin;
    std::vector<ivec3> bricks;
    Attributes layers;
    std::optional<Surface> surface;

private:
    static constexpr std::int32_t outside = -1;
    static constexpr std::int32_t inside = -2;

    ivec3 low_{0};
    CellGrid table_;
    Array<std::int32_t> entries_;  ///< For each brick in the box around them all: its number, or one of the two above.
};

using VolumePtr = std::shared_ptr<const Volume>;

inline ivec3 cellOfBrick(ivec3 first, std::size_t index) {
    const runtime::Cell cell = runtime::cellOfBrick({first.x, first.y, first.z}, index);
    return {cell[0], cell[1], cell[2]};
}

/// In a volume's order, each once.
void orderBricks(std::vector<ivec3>& bricks);
/// Among bricks in that order. Their count if it is not there.
std::size_t findBrick(std::span<const ivec3> bricks, ivec3 wanted);
/// The bricks that reach into a box, for a grid whose origin is 0. Throws CookError if they would not fit into memory.
std::vector<ivec3> bricksOver(const Box& box, float cell);
/// The centre of each of their cells.
Column centresOf(std::span<const ivec3> bricks, float cell, vec3 origin);

}  // namespace kiln
