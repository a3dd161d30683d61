// Reads the `.lpg.meta` file beside a recipe.
#pragma once

#include "recipe/program.h"
#include "text/diagnostics.h"

namespace kiln::graphs::recipe {

struct Meta {
    std::vector<Level> levels;  ///< From level 1 up.
    Collision collision = Collision::None;
};

/// Reads lines of `key = value`. An unknown key gives a warning.
Meta readMeta(const SourcePtr& source, Diagnostics& diagnostics);

}  // namespace kiln::graphs::recipe
