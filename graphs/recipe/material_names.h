// Finds the materials that a recipe may use, without running it.
#pragma once

#include "recipe/program.h"

namespace kiln::graphs::recipe {

/// Sets the program's `materials` and `computesMaterials`. Throws InputError for a constant that is no valid name.
void findMaterialNames(Program& program);

}  // namespace kiln::graphs::recipe
