#pragma once

#include "recipe/scope.h"
#include "recipe/syntax.h"

namespace kiln::graphs::recipe {

/// These throw InputError. The type of a value may still be that of a literal.
Code checkValue(const Syntax& expression, const Scope& scope);
/// For what is assigned to or pointed at.
Code checkPlace(const Syntax& expression, const Scope& scope);

}  // namespace kiln::graphs::recipe
