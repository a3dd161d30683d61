#include "recipe/code.h"

#include <algorithm>

namespace kiln::graphs::recipe {

Code makeConstant(Type type, double number, const Location& location) {
    return {.op = Op::Constant, .type = std::move(type), .location = location, .number = number};
}

Code makeCode(Op op, Type type, const Location& location, Code operand) {
    Code code{op, std::move(type), location};
    code.operands.push_back(std::move(operand));
    return code;
}

Code makeCode(Op op, Type type, const Location& location, Code first, Code second) {
    Code code = makeCode(op, std::move(type), location, std::move(first));
    code.operands.push_back(std::move(second));
    return code;
}

Code makeCode(Op op, Type type, const Location& location, Code first, Code second, Code third) {
    Code code = makeCode(op, std::move(type), location, std::move(first), std::move(second));
    code.operands.push_back(std::move(third));
    return code;
}

std::span<const Code> componentsOf(const Code& code) {
    if (code.op == Op::Vector) {
        return code.operands;
    }
    return {&code, 1};
}

bool areAllConstants(std::span<const Code> codes) {
    return std::all_of(codes.begin(), codes.end(), [](const Code& code) { return code.op == Op::Constant; });
}

const std::string& textOfConstant(const Code& constant, const Program& program) {
    return program.strings[static_cast<std::size_t>(constant.number)];
}

}  // namespace kiln::graphs::recipe
