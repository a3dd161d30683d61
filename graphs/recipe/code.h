// Builds and inspects the nodes of a checked recipe.
#pragma once

#include <span>

#include "recipe/program.h"

namespace kiln::graphs::recipe {

Code makeConstant(Type type, double number, const Location& location = {});

/// These move their operands into the new node. A braced list would copy each whole tree.
Code makeCode(Op op, Type type, const Location& location, Code operand);
Code makeCode(Op op, Type type, const Location& location, Code first, Code second);
Code makeCode(Op op, Type type, const Location& location, Code first, Code second, Code third);

/// The operands of a vector literal. Any other code is its own only component.
std::span<const Code> componentsOf(const Code& code);
bool areAllConstants(std::span<const Code> codes);

/// The text of a string constant.
const std::string& textOfConstant(const Code& constant, const Program& program);

}  // namespace kiln::graphs::recipe
