// Turning the instances of one mesh into real triangles.
#pragma once

#include "values/geometry.h"

namespace kiln {

/// One mesh with a copy of `shape` for each instance. Attributes pass to the vertices as `realize` describes.
Mesh copiesOfMesh(const Mesh& shape, const Attributes& instances);

}  // namespace kiln
