// Reads the `.lpg.meta` file beside a recipe.
#pragma once

#include "recipe/program.h"
#include "text/diagnostics.h"

namespace kiln::graphs::recipe {

/// The levels of detail that the file lists in lines of `key = value`. Any other key gives a warning.
std::vector<Level> readMeta(const SourcePtr& source, Diagnostics& diagnostics);

}  // namespace kiln::graphs::recipe
