// Pulling faces out of a mesh.
#pragma once

#include "values/geometry.h"

namespace kiln {

struct Extrusion {
    float distance = 0;
    float inset = 0;     ///< How far the rim moves inward on the way.
    bool solid = false;  ///< Also keeps the faces where they were, turned over, which closes the shape.
};

/// Moves each connected region of chosen triangles along its normals, and joins it to where it was with walls.
Mesh extrude(const Mesh& mesh, const Words& chosen, const Extrusion& extrusion);

}  // namespace kiln
