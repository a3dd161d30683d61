// Lowers the prefix and binary operators. Operands that do not suit an operator throw TypeError.
#pragma once

#include <string_view>

#include "expression/operand.h"

namespace kiln::graphs {

Operand applyPrefix(TapeBuilder& tape, std::string_view symbol, const Operand& operand);
Operand applyOperator(TapeBuilder& tape, std::string_view symbol, const Operand& left, const Operand& right);

}  // namespace kiln::graphs
