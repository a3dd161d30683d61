// Which types go together. Whatever does not fit throws InputError.
#pragma once

#include "recipe/program.h"
#include "recipe/syntax.h"

namespace kiln::graphs::recipe {

Type typeOf(const Syntax& written);

/// Gives literals that type. Whole numbers convert to each other, and so do floats; nothing else does.
Code converted(Code value, const Type& wanted);
/// Gives literals their usual type: i32 or f32.
Code settled(Code value);
/// Converts them all to the type that they have in common, which is untyped if they all are.
Type unify(std::span<Code> values);

Code binary(const std::string& sign, Code left, Code right, const Location& location);
Code cast(Code value, const Type& wanted, const Location& location);

/// Works out arithmetic on constants.
Code folded(Code value);

}  // namespace kiln::graphs::recipe
