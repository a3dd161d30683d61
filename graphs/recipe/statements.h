// Checks a recipe's variables and the bodies of its functions.
#pragma once

#include "recipe/scope.h"
#include "recipe/syntax.h"
#include "text/diagnostics.h"

namespace kiln::graphs::recipe {

/// Defines a variable in `slot`, or a constant that needs no slot. `storage` is Op::Local or Op::Global.
/// Returns the statement that sets the variable. Throws InputError.
Code checkVariable(const Syntax& declaration, const Scope& scope, Op storage, std::size_t slot, Symbols& symbols);

/// Fills in the body of a function whose type is known, and reports a mistake in each statement that has one.
void checkBody(const Syntax& declaration, Function& function, Scope scope, Diagnostics& diagnostics);

}  // namespace kiln::graphs::recipe
