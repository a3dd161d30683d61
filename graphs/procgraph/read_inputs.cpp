#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "expression/lexer.h"
#include "procgraph/read_graph.h"
#include "spec/literal.h"
#include "text/suggest.h"

namespace kiln::graphs {
namespace {

const std::vector<PortSpec>& inputTypes() {
    static const std::vector<PortSpec> types{
        port::integer("int", ""),
        port::real("float", ""),
        port::number("bool", Type::Bool, ""),
        port::vec2("vec2", ""),
        port::vec3("vec3", ""),
        port::number("vec4", Type::Vec4, ""),
        port::color("color", ""),
        {"string", PortType::Text},
        {"enum", PortType::Choice},
        port::value("geometry", holds::geometry, ""),
        port::value("image", holds::image, ""),
        port::value("terrain", holds::terrain, ""),
        port::value("field", holds::field, ""),
        port::value("volume", holds::volume, ""),
        port::value("voxels", holds::voxels, ""),
    };
    return types;
}

void readChoices(const Json& json, PortSpec& input, Diagnostics& diagnostics) {
    const Json* choices = json.find("choices");
    if (choices == nullptr || !choices->is(Json::Kind::Array) || choices->items.empty()) {
        throw InputError((choices != nullptr ? *choices : json).location,
                         fmt::format("the enum `{}` needs `choices`", input.name),
                         R"(list them, as in `"choices": ["small", "large"]`)");
    }
    for (const Json& choice : choices->items) {
        if (expectKind(choice, Json::Kind::String, "a choice", diagnostics)) {
            input.choices.push_back(choice.text);
        }
    }
}

void readRange(const Json& json, PortSpec& input, Diagnostics& diagnostics) {
    for (const auto& [key, bound] :
         {std::pair("min", &input.min), std::pair("max", &input.max), std::pair("step", &input.step)}) {
        const Json* number = json.find(key);
        if (number != nullptr && expectKind(*number, Json::Kind::Number, fmt::format("`{}`", key), diagnostics)) {
            *bound = number->number;
        }
    }
    if (input.min && input.max && *input.min > *input.max) {
        throw InputError(json.find("min")->location, fmt::format("`min` is above `max` for `{}`", input.name),
                         "swap them");
    }
    if (input.step && (*input.step < 1e-30 || (input.number == Type::Int && *input.step != std::floor(*input.step)))) {
        throw InputError(json.find("step")->location, "`step` must be above 0, and whole for an int");
    }
}

PortSpec readInput(const Json& json, Diagnostics& diagnostics) {
    const Json* type = json.find("type");
    const auto known = std::ranges::find(inputTypes(), type != nullptr ? type->text : "", &PortSpec::name);
    if (known == inputTypes().end()) {
        throw InputError((type != nullptr ? *type : json).location,
                         type != nullptr ? fmt::format("there is no input type `{}`", type->text)
                                         : fmt::format("input `{}` must be an object with a `type`", json.name),
                         suggestFrom(type != nullptr ? type->text : "", inputTypeNames(), "types"));
    }
    PortSpec input = *known;
    input.name = json.name;
    input.declared = json.nameLocation();
    input.doc = json.find("doc") != nullptr ? json.find("doc")->text : "";
    std::vector<std::string> keys{"type", "doc"};
    if (input.type == PortType::Choice) {
        keys.emplace_back("choices");
        readChoices(json, input, diagnostics);
    } else if (input.type == PortType::Number && input.number != Type::Bool) {
        keys.insert(keys.end(), {"min", "max", "step"});
        readRange(json, input, diagnostics);
    }
    if (input.type != PortType::Value) {
        keys.emplace_back("default");
        if (const Json* value = json.find("default")) {
            input.required = false;
            diagnostics.collect([&] { input.defaultValue = readLiteral(*value, input); });
        }
    }
    rejectUnknownKeys(json, keys, "key", fmt::format("an input of type {}", known->name), diagnostics);
    return input;
}

}  // namespace

std::vector<std::string> inputTypeNames() { return namesIn(inputTypes()); }

InputView viewOf(const PortSpec& input) {
    if (input.takesText()) {
        // Any text will do for a check, and a colour suits every use of it.
        return {InputView::Kind::Text, Type::Float, input.defaultValue ? input.defaultValue->text : "#000000",
                input.choices.empty() ? nullptr : &input.choices};
    }
    return {input.type == PortType::Value ? InputView::Kind::Node : InputView::Kind::Number, input.number};
}

void readInputs(const Json& inputs, Reading& reading) {
    Diagnostics& diagnostics = *reading.diagnostics;
    for (const Json& json : inputs.items) {
        reading.inputs[json.name] = {};
        if (!isIdentifier(json.name)) {
            diagnostics.error(json.nameLocation(), fmt::format("`{}` cannot name an input", json.name),
                              "use letters, digits and `_`, and start with a letter");
        }
        diagnostics.collect([&] { reading.graph->inputs.push_back(readInput(json, diagnostics)); });
    }
    std::ranges::sort(reading.graph->inputs, {}, &PortSpec::name);
    for (const PortSpec& input : reading.graph->inputs) {
        reading.inputs[input.name] = viewOf(input);
    }
}

}  // namespace kiln::graphs
