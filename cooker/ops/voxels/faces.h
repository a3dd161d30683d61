// Meshing voxels.
#pragma once

#include "values/geometry.h"
#include "values/voxels.h"

namespace kiln {

/// The sides of voxels that face empty cells, merged into rectangles of one slot. Colours are on the vertices, and
/// each slot that glows has a material of its own.
Mesh meshOf(const Voxels& voxels);

}  // namespace kiln
