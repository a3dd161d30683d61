// Lists of the cells of a dense grid.
#pragma once

#include "values/voxels.h"

namespace kiln {

/// Cells by their indices in the grid.
using CellIndexList = std::vector<std::uint32_t>;

inline void addCellIndex(CellIndexList& cells, const CellGrid& grid, ivec3 place) {
    cells.push_back(static_cast<std::uint32_t>(grid.indexOf(place)));
}

/// A point outside the grid gives a cell just outside it, however far away the point is.
inline ivec3 cellContainingPoint(const CellGrid& grid, vec3 point) {
    const vec3 inCells = (point - grid.corner) / grid.cell;
    return glm::floor(glm::clamp(inCells, vec3(-1), vec3(grid.counts)));
}

}  // namespace kiln
