// Reducing the triangles of a mesh, with meshoptimizer.
#pragma once

#include "values/geometry.h"

namespace kiln {

/// One reduced level, as triangles over the vertices of the mesh that it came from.
struct Reduction {
    Indices indices;
    Array<std::uint16_t> materials;
    float error = 0;           ///< In the mesh's own units.
    float creaseDegrees = -1;  ///< If not negative, the level needs new normals, with hard edges past this angle.
};

/// Reduces a mesh to each share of its triangles. Open borders do not move, and borders between materials stay shut.
/// A level that hard edges keep from its share gives them up and is shaded anew. If that is not enough, the level also
/// gives up UV seams, unless `keepUvSeams` is set.
std::vector<Reduction> simplify(const Mesh& mesh, std::span<const float> shares, bool keepUvSeams);

/// The fewest triangles that stay within about `distance` of the surface. Only positions and materials count.
Mesh simplifiedWithin(const Mesh& mesh, float distance);

/// The reduced level as a mesh of its own.
Mesh applyReduction(const Mesh& mesh, const Reduction& reduction);

/// Names the library that shapes reductions and index orders.
std::string simplifierVersion();

}  // namespace kiln
