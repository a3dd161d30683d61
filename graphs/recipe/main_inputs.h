// Turns the parameters of a recipe's `main` into the inputs of its graph.
#pragma once

#include "recipe/scope.h"
#include "recipe/syntax.h"

namespace kiln::graphs::recipe {

/// Throws InputError if the parameter's type or default does not suit an input.
PortSpec inputForParameter(const Syntax& parameter, const Scope& scope);

}  // namespace kiln::graphs::recipe
