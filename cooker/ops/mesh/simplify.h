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
/// Where hard edges stop it, it gives them up and shades anew; then, unless `keepUvSeams`, it gives up UV seams too.
std::vector<Reduction> simplify(const Mesh& mesh, std::span<const float> shares, bool keepUvSeams);

/// As few triangles as stay within about that distance of the surface. Only positions and materials are looked at.
Mesh simplifiedWithin(const Mesh& mesh, float distance);

Mesh applyReduction(const Mesh& mesh, const Reduction& reduction);

/// Names the library that shapes reductions and index orders.
std::string simplifierVersion();

}  // namespace kiln
