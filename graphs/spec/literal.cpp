#include "spec/literal.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "text/suggest.h"

namespace kiln::graphs {
namespace {

std::string expectation(const PortSpec& port) {
    if (port.takesText()) {
        return port.type == PortType::Choice ? listOf(port.choices, "or") : "a string";
    }
    if (port.isColor) {
        return "a colour: \"#rrggbb\", or an array of 3 or 4 numbers";
    }
    if (port.number == Type::Bool) {
        return "true or false";
    }
    return widthOf(port.number) == 1 ? "a number"
                                     : fmt::format("a number or an array of {} numbers", widthOf(port.number));
}

std::vector<double> numbersIn(const Json& json, const PortSpec& port) {
    if (json.is(port.number == Type::Bool ? Json::Kind::Bool : Json::Kind::Number)) {
        return {json.number};
    }
    if (const auto color = json.is(Json::Kind::String) && port.isColor ? parseColor(json.text) : std::nullopt) {
        return {color->begin(), color->end()};
    }
    std::vector<double> numbers;
    for (const Json& item : json.items) {
        if (!item.is(Json::Kind::Number) || !json.is(Json::Kind::Array)) {
            return {};
        }
        numbers.push_back(item.number);
    }
    if (const auto fourth = port.fourth(); fourth && numbers.size() == 3) {
        numbers.push_back(*fourth);
    }
    return numbers.size() == widthOf(port.number) && numbers.size() > 1 ? numbers : std::vector<double>();
}

}  // namespace

Constant readLiteral(const Json& json, const PortSpec& port) {
    const std::vector<double> numbers = port.takesText() ? std::vector<double>() : numbersIn(json, port);
    if (port.takesText() ? !json.is(Json::Kind::String) : numbers.empty()) {
        const std::string found = json.is(Json::Kind::String)  ? fmt::format("the text `{}`", json.text)
                                  : json.is(Json::Kind::Array) ? fmt::format("this array of {}", json.items.size())
                                                               : json.describe();
        throw InputError(json.location,
                         fmt::format("`{}` has the type {}, so it cannot be {}", port.name, port.typeName(), found),
                         "give " + expectation(port));
    }
    Constant value = port.takesText() ? Constant::ofText(json.text) : Constant::of(port.number, numbers);
    port.check(value, json.location);
    return value;
}

Constant parseLiteral(const std::string& text, const PortSpec& port) {
    Json json;
    json.kind = Json::Kind::String;
    json.text = text;
    if (port.takesText()) {
        return readLiteral(json, port);
    }
    if (text.find(',') != std::string::npos && !text.starts_with('[')) {
        throw InputError({}, fmt::format("`{}={}` is ambiguous", port.name, text),
                         "a decimal takes a point, as in 0.5, and a vector takes brackets, as in [1,2,3]");
    }
    const char* const end = text.data() + text.size();
    const auto [stop, problem] = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, json.number);
    if (problem == std::errc() && stop == end) {
        const bool isTruth = port.number == Type::Bool && (json.number == 0 || json.number == 1);
        json.kind = isTruth ? Json::Kind::Bool : Json::Kind::Number;
    } else {
        Diagnostics ignored;  // What is not JSON stays text, and is judged as that.
        ignored.collect([&] { json = parseJson(decodeSource({}, lowercase(text)), ignored); });
    }
    return readLiteral(json, port);
}

Literals readLiterals(const Json& object, std::span<const PortSpec> ports, Diagnostics& diagnostics) {
    Literals values;
    for (const PortSpec& port : ports) {
        if (port.defaultValue) {
            values[port.name] = *port.defaultValue;
        }
        if (const Json* member = object.find(port.name)) {
            diagnostics.collect([&] { values[port.name] = readLiteral(*member, port); });
        }
    }
    return values;
}

}  // namespace kiln::graphs
