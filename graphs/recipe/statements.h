#pragma once

#include "recipe/scope.h"
#include "recipe/syntax.h"
#include "text/diagnostics.h"

namespace kiln::graphs::recipe {

/// Throws InputError if the name is taken.
void define(const Syntax& declaration, Symbol symbol, Symbols& symbols);

/// Defines a variable in the Local or Global `slot`, or a constant that needs none. Returns the statement that sets it.
Code checkVariable(const Syntax& declaration, const Scope& scope, Op storage, std::size_t slot, Symbols& symbols);

/// Fills in the body of a function whose type is known, and reports a mistake in each statement that has one.
void checkBody(const Syntax& written, Function& function, Scope scope, Diagnostics& diagnostics);

}  // namespace kiln::graphs::recipe
