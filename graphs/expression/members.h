// Lowers `owner.name`: a vector's components, a part of a box, or an attribute at a place in another node.
#pragma once

#include <string>

#include "expression/lower.h"
#include "expression/operand.h"

namespace kiln::graphs {

/// Throws TypeError if the owner has no such member.
Operand lowerMember(TapeBuilder& tape, const Operand& owner, const std::string& name, const Environment& environment);

}  // namespace kiln::graphs
