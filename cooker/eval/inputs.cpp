#include "eval/inputs.h"

namespace kiln {
namespace {

using runtime::InputType;

runtime::Param toRuntime(const graphs::Constant& value) {
    runtime::Param param(value.text);
    for (std::size_t component = 0; value.type && component < widthOf(*value.type); ++component) {
        param.numbers.push_back(value.decimal(component));
    }
    return param;
}

InputType typeOf(const graphs::PortSpec& input) {
    if (input.takesText()) {
        return input.choices.empty() ? InputType::String : InputType::Enum;
    }
    constexpr std::array types{InputType::Float, InputType::Vec2, InputType::Vec3,
                               InputType::Vec4,  InputType::Int,  InputType::Bool};
    return input.isColor ? InputType::Color : types.at(static_cast<std::size_t>(input.number));
}

}  // namespace

runtime::Input toRuntime(const graphs::PortSpec& input) {
    return {
        input.name,   typeOf(input), input.defaultValue ? std::optional(toRuntime(*input.defaultValue)) : std::nullopt,
        input.min,    input.max,     input.step,
        input.choices};
}

runtime::Params toRuntime(const graphs::Literals& params) {
    runtime::Params converted;
    for (const auto& [name, value] : params) {
        converted[name] = toRuntime(value);
    }
    return converted;
}

graphs::Constant settle(const graphs::PortSpec& port, const graphs::Constant& value, const graphs::Location& location) {
    port.check(value, location);
    if (!port.step) {
        return value;
    }
    const auto snapped = runtime::resolveParams({toRuntime(port)}, {{port.name, toRuntime(value)}});
    if (!snapped) {
        throw graphs::InputError(location, snapped.error().message);
    }
    return graphs::Constant::of(port.number, snapped->at(port.name).numbers);
}

}  // namespace kiln
