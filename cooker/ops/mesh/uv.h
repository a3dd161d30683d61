// Projecting UVs onto a mesh, and moving them within a texture.
#pragma once

#include "values/geometry.h"

namespace kiln {

enum class Projection : std::uint8_t { Box, Planar, Cylinder };

/// `frame` places the projector, and `size` is the metres that one tile covers. A cylinder wraps once around Y.
Mesh withProjectedUvs(const Mesh& mesh, Projection projection, const Affine& frame, vec2 size);

/// Squeezes the unit square, or with `fit` the mesh's own UV bounds, into a region of a texture.
Mesh withUvsIn(Mesh mesh, vec2 low, vec2 high, bool fit);

}  // namespace kiln
