// Reads the `inputs` of a graph, each of which becomes a port.
#include <fmt/core.h>

#include <cmath>

#include "expression/lexer.h"
#include "procgraph/read_graph.h"
#include "spec/literal.h"
#include "text/suggest.h"

namespace kiln::graphs {
namespace {

/// For each type, a port that has the type's name. An input starts as a copy of one of them.
const std::vector<PortSpec>& inputPrototypes() {
    static const std::vector<PortSpec> prototypes{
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
    return prototypes;
}

const PortSpec& prototypeOfInput(const Json& json) {
    const Json* type = json.find("type");
    if (type == nullptr) {
        throw InputError(json.location, fmt::format("input `{}` must be an object with a `type`", json.name),
                         suggestFrom("", inputTypeNames(), "types"));
    }
    for (const PortSpec& prototype : inputPrototypes()) {
        if (prototype.name == type->text) {
            return prototype;
        }
    }
    throw InputError(type->location, fmt::format("there is no input type `{}`", type->text),
                     suggestFrom(type->text, inputTypeNames(), "types"));
}

void readInputChoices(const Json& json, PortSpec& input, Diagnostics& diagnostics) {
    const Json* choices = json.find("choices");
    if (choices == nullptr || !choices->is(Json::Kind::Array) || choices->items.empty()) {
        const Location& location = choices != nullptr ? choices->location : json.location;
        throw InputError(location, fmt::format("the enum `{}` needs `choices`", input.name),
                         R"(list them, as in `"choices": ["small", "large"]`)");
    }
    for (const Json& choice : choices->items) {
        if (expectKind(choice, Json::Kind::String, "a choice", diagnostics)) {
            input.choices.push_back(choice.text);
        }
    }
}

std::optional<double> readOptionalJsonNumber(const Json& object, std::string_view key, Diagnostics& diagnostics) {
    const Json* member = findMemberOfKind(object, key, Json::Kind::Number, diagnostics);
    if (member == nullptr) {
        return std::nullopt;
    }
    return member->number;
}

bool isValidInputStep(double step, Type type) {
    constexpr double smallestStep = 1e-30;
    const bool isWhole = step == std::floor(step);
    return step >= smallestStep && (isWhole || type != Type::Int);
}

void readInputRange(const Json& json, PortSpec& input, Diagnostics& diagnostics) {
    input.min = readOptionalJsonNumber(json, "min", diagnostics);
    input.max = readOptionalJsonNumber(json, "max", diagnostics);
    input.step = readOptionalJsonNumber(json, "step", diagnostics);

    if (input.min && input.max && *input.min > *input.max) {
        throw InputError(json.find("min")->location, fmt::format("`min` is above `max` for `{}`", input.name),
                         "swap them");
    }
    if (input.step && !isValidInputStep(*input.step, input.numberType)) {
        throw InputError(json.find("step")->location, "`step` must be above 0, and whole for an int");
    }
}

PortSpec readInput(const Json& json, Diagnostics& diagnostics) {
    const PortSpec& prototype = prototypeOfInput(json);
    PortSpec input = prototype;
    input.name = json.name;
    input.declared = json.nameLocation();
    if (const Json* doc = json.find("doc")) {
        input.doc = doc->text;
    }

    std::vector<std::string> keys{"type", "doc"};
    if (input.type == PortType::Choice) {
        keys.emplace_back("choices");
        readInputChoices(json, input, diagnostics);
    } else if (input.type == PortType::Number && input.numberType != Type::Bool) {
        appendNames(keys, {"min", "max", "step"});
        readInputRange(json, input, diagnostics);
    }
    if (input.type != PortType::Value) {
        keys.emplace_back("default");
        if (const Json* value = json.find("default")) {
            input.required = false;
            diagnostics.collect([&] { input.defaultValue = readLiteral(*value, input); });
        }
    }

    rejectUnknownKeys(json, keys, "key", "an input of type " + prototype.name, diagnostics);
    return input;
}

}  // namespace

std::vector<std::string> inputTypeNames() { return namesIn(inputPrototypes()); }

InputView viewOf(const PortSpec& input) {
    if (input.type == PortType::Value) {
        return {InputView::Kind::Node, input.numberType};
    }
    if (!input.takesText()) {
        return {InputView::Kind::Number, input.numberType};
    }

    // Without a default, a colour stands in for the text, because a colour passes the check of every use of text.
    InputView view{.kind = InputView::Kind::Text, .text = "#000000"};
    if (input.defaultValue) {
        view.text = input.defaultValue->text;
    }
    if (!input.choices.empty()) {
        view.choices = &input.choices;
    }
    return view;
}

void readInputs(const Json& inputs, GraphReading& reading) {
    Diagnostics& diagnostics = *reading.diagnostics;
    std::vector<PortSpec>& ports = reading.graph->inputs;
    for (const Json& json : inputs.items) {
        reading.inputs[json.name] = {InputView::Kind::Unknown};
        if (!isIdentifier(json.name)) {
            diagnostics.error(json.nameLocation(), fmt::format("`{}` cannot name an input", json.name),
                              "use letters, digits and `_`, and start with a letter");
        }
        diagnostics.collect([&] { ports.push_back(readInput(json, diagnostics)); });
    }

    // The views point into the ports, so they are made once the ports have stopped moving.
    sortPortsByName(ports);
    for (const PortSpec& input : ports) {
        reading.inputs[input.name] = viewOf(input);
    }
}

}  // namespace kiln::graphs
