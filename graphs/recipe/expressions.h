// Checks a recipe's expressions. Each function throws InputError at the first mistake.
#pragma once

#include "recipe/scope.h"
#include "recipe/syntax.h"

namespace kiln::graphs::recipe {

/// The result may still be an untyped literal.
Code checkValue(const Syntax& expression, const Scope& scope);
/// Checks a value, and converts it to a type without parts.
Code checkValueAs(Kind wanted, const Syntax& expression, const Scope& scope);
/// Checks what is assigned to or pointed at, which must be able to change.
Code checkPlace(const Syntax& expression, const Scope& scope);

}  // namespace kiln::graphs::recipe
