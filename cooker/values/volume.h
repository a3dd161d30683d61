// Sparse volumes, such as smoke and level sets, which store only some bricks of 8 by 8 by 8 cells.
#pragma once

#include "values/geometry.h"
#include "values/voxels.h"

namespace kiln {

using runtime::brickCells;
using runtime::brickSide;

/// The extra data of a volume that is a level set. Such a volume's one layer is `distance`, which is below 0 inside.
struct Surface {
    float band = 0;  ///< Distances are clamped to this, and bricks that lie wholly beyond it are left out.
    std::vector<std::shared_ptr<const Mesh>> sources;  ///< The meshes that it was made from, for materials and edges.
    float drift = 0;                                   ///< How far the surface may have moved from those meshes.
};

/// Layers of numbers over the bricks of an endless grid. Cell (0, 0, 0) is centred on `origin`.
class Volume {
public:
    /// `firstCells` has the first cell of each brick, ordered by Z, Y and X. `cells` has 512 rows for each brick.
    Volume(float cellSize, vec3 centre, std::vector<ivec3> firstCells, Attributes cells,
           std::optional<Surface> ofLevelSet = {});

    /// Returns `distance` for a level set, else `density` if there is one, else the name of the first layer.
    const std::string& mainLayer() const;
    /// Returns one cell of a layer. Where there is no brick, a level set has plus or minus its band, and others have 0.
    float at(const float* values, ivec3 place) const;
    /// Interpolates a layer trilinearly.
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
    // An entry of the table is the index of a brick in `bricks`, or one of these where there is no brick.
    static constexpr std::int32_t outside = -1;
    static constexpr std::int32_t inside = -2;

    void buildTable();
    int countInsideBricksAfter(std::size_t brick) const;

    // The table has an entry for each place of a brick in the box around all bricks.
    ivec3 tableFirstCell_{0};
    CellGrid tableGrid_;
    Array<std::int32_t> table_;
};

using VolumePtr = std::shared_ptr<const Volume>;

/// Returns the place of cell number `index` in the brick whose first cell is `first`.
inline ivec3 cellOfBrick(ivec3 first, std::size_t index) {
    return vectorOfCell(runtime::cellOfBrick({first.x, first.y, first.z}, index));
}

/// Sorts bricks by Z, Y and X, as a volume needs them, and removes duplicates.
void orderBricks(std::vector<ivec3>& bricks);
/// Returns the index of a brick among sorted bricks, or their count if it is not there.
std::size_t findBrick(std::span<const ivec3> bricks, ivec3 wanted);
/// Returns the bricks that reach into a box, on a grid whose origin is 0. Throws CookError if they would not fit into
/// memory.
std::vector<ivec3> bricksOver(const Box& box, float cell);
/// Returns the centre of each cell of the bricks.
Column centresOf(std::span<const ivec3> bricks, float cell, vec3 origin);

}  // namespace kiln
