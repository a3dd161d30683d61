#include "values/voxels.h"

#include <fmt/core.h>

#include "math/parallel.h"
#include "values/cook_error.h"

namespace kiln {
namespace {

/// Measures a point in cells from the centre of the first cell. The result is clamped to just outside the grid, so that
/// it fits into an int.
vec3 cellsFromFirstCentre(const CellGrid& grid, vec3 point) {
    const vec3 cells = (point - grid.corner) / grid.cell - 0.5F;
    return glm::clamp(cells, vec3(-1), vec3(grid.counts));
}

/// Writes the centres of the cells in one layer of constant Z.
void writeLayerOfCellCentres(const CellGrid& grid, int z, VectorView<3, float> centres) {
    const auto [xs, ys, zs] = centres.components;
    for (int y = 0; y < grid.counts.y; ++y) {
        for (int x = 0; x < grid.counts.x; ++x) {
            const vec3 centre = grid.centreOf({x, y, z});
            const std::size_t index = grid.indexOf({x, y, z});
            xs[index] = centre.x;
            ys[index] = centre.y;
            zs[index] = centre.z;
        }
    }
}

}  // namespace

ivec3 CellGrid::checkedCounts(glm::dvec3 counts, double bytesEach) {
    constexpr int maxCells = INT32_MAX / 2;

    const glm::dvec3 rounded = glm::max(glm::floor(counts + 0.5), 1.0);
    const double cells = rounded.x * rounded.y * rounded.z;
    expectMemory(cells * bytesEach);
    if (cells > maxCells) {
        throw CookError(fmt::format("the grid has {} cells, and the limit is 1,073,741,823", cells),
                        "make the cells larger");
    }
    return rounded;
}

CellGrid::Range CellGrid::cellsIn(const Box& within) const {
    const ivec3 first = glm::ceil(cellsFromFirstCentre(*this, within.min));
    const ivec3 last = glm::floor(cellsFromFirstCentre(*this, within.max));
    return {.first = glm::max(first, 0), .last = glm::min(last, counts - 1)};
}

Column CellGrid::centres() const {
    constexpr std::size_t layersPerTask = 4;

    Column column = Column::make(Type::Vec3, size());
    const auto out = edit<3>(column);
    const auto writeLayer = [this, out](std::size_t z) { writeLayerOfCellCentres(*this, static_cast<int>(z), out); };
    parallelFor(static_cast<std::size_t>(counts.z), writeLayer, layersPerTask);
    return column;
}

}  // namespace kiln
