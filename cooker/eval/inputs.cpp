#include "eval/inputs.h"

#include <array>

namespace kiln {
namespace {

runtime::Param toRuntimeParam(const graphs::Constant& value) {
    runtime::Param param(value.text);
    if (value.type) {
        for (std::size_t component = 0; component < widthOf(*value.type); ++component) {
            param.numbers.push_back(value.decimal(component));
        }
    }
    return param;
}

runtime::InputType toRuntimeInputType(const graphs::PortSpec& input) {
    using runtime::InputType;
    if (input.takesText()) {
        return input.choices.empty() ? InputType::String : InputType::Enum;
    }
    if (input.isColor) {
        return InputType::Color;
    }

    // The table is in the order of `graphs::Type`.
    constexpr std::array numberTypes{InputType::Float, InputType::Vec2, InputType::Vec3,
                                     InputType::Vec4,  InputType::Int,  InputType::Bool};
    return numberTypes.at(static_cast<std::size_t>(input.numberType));
}

}  // namespace

runtime::Input toRuntime(const graphs::PortSpec& input) {
    runtime::Input converted{
        .name = input.name,
        .type = toRuntimeInputType(input),
        .min = input.min,
        .max = input.max,
        .step = input.step,
        .choices = input.choices,
    };
    if (input.defaultValue) {
        converted.defaultValue = toRuntimeParam(*input.defaultValue);
    }
    return converted;
}

runtime::Params toRuntime(const graphs::Literals& params) {
    runtime::Params converted;
    for (const auto& [name, value] : params) {
        converted[name] = toRuntimeParam(value);
    }
    return converted;
}

graphs::Constant settle(const graphs::PortSpec& port, const graphs::Constant& value, const graphs::Location& location) {
    port.check(value, location);
    if (!port.step) {
        return value;
    }

    runtime::Params given;
    given[port.name] = toRuntimeParam(value);
    const runtime::Result<runtime::Params> snapped = runtime::resolveParams({toRuntime(port)}, given);
    if (!snapped) {
        throw graphs::InputError(location, snapped.error().message);
    }
    return graphs::Constant::of(port.numberType, snapped->at(port.name).numbers);
}

}  // namespace kiln
