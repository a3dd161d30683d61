// Which types go together. Whatever does not fit throws InputError.
#pragma once

#include <span>

#include "recipe/program.h"
#include "recipe/syntax.h"

namespace kiln::graphs::recipe {

/// A type that is left out is void.
Type resolveType(const Syntax& syntax);

/// Gives a literal the wanted type. Whole numbers convert to each other, and so do floats; nothing else does.
Code convertTo(Code value, const Type& wanted);
/// Gives a literal its default type: f32 or i32, or u32 for a whole number that only fits that.
Code withDefaultType(Code value);
/// Converts all values to the type that they have in common, which is untyped if they all are.
Type unify(std::span<Code> values);

Code makeBinary(const std::string& sign, Code left, Code right, const Location& location);
Code makeCast(Code value, const Type& wanted, const Location& location);

/// Works out arithmetic on constants.
Code foldConstants(Code value);

}  // namespace kiln::graphs::recipe
