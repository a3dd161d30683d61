// The connected parts of a mesh, and how they nest.
#pragma once

#include "values/geometry.h"

namespace kiln {

/// The triangles of each connected part, with the parts ordered by their first triangles. Vertices with equal
/// `places` count as joined.
std::vector<std::vector<std::uint32_t>> connectedParts(const Mesh& mesh, const Indices& places);

/// A closed, inside-out part within a larger part is a cavity.
struct Shell {
    Mesh mesh;
    bool isCavity = false;
};

/// Solids and cavities in turn, from the outside in. Empty if the mesh has no cavity.
std::vector<Shell> shellsOf(const Mesh& mesh);

}  // namespace kiln
