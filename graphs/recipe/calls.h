// Checks calls of built-in functions and of a recipe's own.
#pragma once

#include "recipe/scope.h"
#include "recipe/syntax.h"

namespace kiln::graphs::recipe {

/// Throws InputError.
Code checkCall(const Syntax& call, const Scope& scope);

}  // namespace kiln::graphs::recipe
