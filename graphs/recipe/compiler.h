// Turns a recipe's files into one checked program.
#pragma once

#include "recipe/program.h"

namespace kiln::graphs {
class Workspace;
}

namespace kiln::graphs::recipe {

/// Reads a recipe and the files that it imports. Throws InputError with all that is wrong in them.
Program compile(const SourcePtr& source, Workspace& workspace);

}  // namespace kiln::graphs::recipe
