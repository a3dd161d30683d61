// Voxelising meshes. Both functions return cells in the grid's order.
#pragma once

#include "ops/volume/grid_cells.h"
#include "values/geometry.h"

namespace kiln {

/// The cells whose centres a closed mesh winds around.
CellIndexList cellsInsideMesh(const Mesh& mesh, const CellGrid& grid);

/// The cells that triangles pass through.
CellIndexList cellsOnMeshSurface(const Mesh& mesh, const CellGrid& grid);

}  // namespace kiln
