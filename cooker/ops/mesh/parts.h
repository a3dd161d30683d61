#pragma once

#include "values/geometry.h"

namespace kiln {

/// The triangles of each connected part, in the order of their first. Vertices with equal `places` are joined.
std::vector<std::vector<std::uint32_t>> connectedParts(const Mesh& mesh, const Indices& places);

/// A closed, inside-out part within a larger part is a cavity.
struct Shell {
    Mesh mesh;
    bool isCavity = false;
};

/// Solids and cavities in turn, from the outside in. Empty if the mesh has no cavity.
std::vector<Shell> shellsOf(const Mesh& mesh);

}  // namespace kiln
