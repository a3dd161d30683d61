// Meshing a level set.
#pragma once

#include "values/volume.h"

namespace kiln {

/// A closed mesh. Triangles take the materials of the meshes that the level set came from. If it has not moved from
/// those, its vertices go back onto their edges and corners. Edges of more than `degrees` are shaded hard.
Mesh meshOf(const Volume& levelSet, float adaptivity, float degrees);

}  // namespace kiln
