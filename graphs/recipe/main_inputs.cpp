#include "recipe/main_inputs.h"

#include <fmt/core.h>

#include "recipe/code.h"
#include "recipe/expressions.h"
#include "recipe/typing.h"

namespace kiln::graphs::recipe {
namespace {

PortSpec portForParameterType(const Syntax& parameter, const Type& type) {
    const std::string& name = parameter.text;
    switch (type.kind) {
        case Kind::String: return {name, PortType::Text};
        case Kind::Bool: return port::number(name, graphs::Type::Bool, "");
        case Kind::I32: return port::integer(name, "");
        case Kind::U32: return port::integer(name, "").atLeast(0);
        case Kind::F32:
        case Kind::F64: return port::real(name, "");
        case Kind::Vec2: return port::vec2(name, "");
        case Kind::Vec3: return port::vec3(name, "");
        default:
            throw InputError(parameter.location, fmt::format("an input cannot be {}", type.name()),
                             "`main` takes numbers, bools, strings and vectors");
    }
}

Constant constantOfDefault(const Code& value, const PortSpec& input, const Program& program) {
    std::vector<double> numbers;
    for (const Code& component : componentsOf(value)) {
        const bool overflowsInt = isInteger(value.type.kind) && component.number > INT32_MAX;
        if (component.op != Op::Constant || overflowsInt) {
            throw InputError(component.location, "a default must be a constant that fits an i32 or f32",
                             "write a number, or arithmetic on `comptime` values");
        }
        numbers.push_back(component.number);
    }

    if (value.type.kind == Kind::String) {
        return Constant::ofText(textOfConstant(value, program));
    }
    return Constant::of(input.numberType, numbers);
}

}  // namespace

PortSpec inputForParameter(const Syntax& parameter, const Scope& scope) {
    const Type type = resolveType(parameter.parts[0]);
    PortSpec input = portForParameterType(parameter, type);
    input.declared = parameter.location;

    const Syntax& defaultSyntax = parameter.parts[1];
    if (defaultSyntax.isPresent()) {
        const Code value = foldConstants(checkValueAs(type.kind, defaultSyntax, scope));
        input.required = false;
        input.defaultValue = constantOfDefault(value, input, *scope.program);
        input.check(*input.defaultValue, value.location);
    }
    return input;
}

}  // namespace kiln::graphs::recipe
