#include "spec/spec.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "text/suggest.h"

namespace kiln::graphs {
namespace {

void checkMaterialName(const std::string& name, const Location& location) {
    const auto characters = std::ranges::count_if(name, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
    const bool hasControl = std::ranges::any_of(name, [](unsigned char byte) { return byte < ' '; });
    if (characters < 1 || characters > 64 || hasControl || name.find_first_of("/\\:.") != std::string::npos) {
        throw InputError(location, fmt::format("`{}` cannot name a material", name),
                         "a material's name has 1 to 64 characters and no `/`, `\\`, `:` or `.`");
    }
}

}  // namespace

std::string describeContents(Contents contents) {
    if (contents == holds::anything) {
        return "any value";
    }
    if ((contents & holds::geometry) == holds::geometry) {
        return contents == holds::geometry ? "geometry"
                                           : "geometry or " + describeContents(contents & ~holds::geometry);
    }
    constexpr std::array names{"a mesh",    "points",  "paths",    "instances", "an image",
                               "a terrain", "a field", "a volume", "voxels"};
    std::string text;
    for (std::size_t bit = 0; bit < names.size(); ++bit) {
        if ((contents >> bit & 1U) != 0) {
            text += (text.empty() ? "" : contents >> bit == 1 ? " or " : ", ") + std::string(names.at(bit));
        }
    }
    return text;
}

PortSpec PortSpec::byDefault(const std::vector<double>& values) && {
    defaultValue = Constant::of(number, values);
    return std::move(*this).optional();
}

PortSpec PortSpec::optional() && {
    required = false;
    return std::move(*this);
}

PortSpec PortSpec::fixed() && {
    isFixed = true;
    return std::move(*this);
}

PortSpec PortSpec::atLeast(double low) && {
    min = low;
    return std::move(*this);
}

PortSpec PortSpec::within(double low, double high) && {
    max = high;
    return std::move(*this).atLeast(low);
}

PortSpec PortSpec::in(std::string unitName) && {
    unit = std::move(unitName);
    return std::move(*this);
}

PortSpec PortSpec::aside() && {
    isAside = true;
    return std::move(*this);
}

PortSpec PortSpec::withParent(std::string portName) && {
    parentPort = std::move(portName);
    return std::move(*this);
}

std::string PortSpec::typeName() const {
    std::string numberName(isColor ? "color" : nameOf(number));
    switch (type) {
        case PortType::Number: return numberName;
        case PortType::Text: return "string";
        case PortType::Choice: return "enum";
        case PortType::Material: return "material name";
        case PortType::File:
        case PortType::Effect: return "file";
        case PortType::Code: return "code";
        case PortType::Expression: return numberName + " for each element";
        case PortType::Value: return describeContents(accepts);
        case PortType::Values: return "array of " + describeContents(accepts);
        case PortType::Numbers: return "array of " + numberName;
        case PortType::Graph: return "graph";
        case PortType::With: return "object";
    }
    return {};
}

std::string PortSpec::rangeText() const {
    if (min && max) {
        return fmt::format("{} to {}", *min, *max);
    }
    return min ? fmt::format("at least {}", *min) : max ? fmt::format("at most {}", *max) : "";
}

void PortSpec::check(const Constant& value, const Location& location) const {
    if (type == PortType::Material) {
        checkMaterialName(value.text, location);
    } else if (type == PortType::Choice && std::ranges::find(choices, value.text) == choices.end()) {
        throw InputError(location, fmt::format("`{}` cannot be `{}`", name, value.text),
                         suggestFrom(value.text, choices, "choices"));
    } else if (type == PortType::File && !choices.empty() && std::ranges::none_of(choices, [&](const auto& extension) {
                   return hasExtension(value.text, extension);
               })) {
        throw InputError(location, fmt::format("`{}` cannot read `{}`", name, value.text),
                         "it takes " + listOf(choices, "or"));
    }
    const auto narrow = [&](double bound) { return isFloating(number) ? double{static_cast<float>(bound)} : bound; };
    for (std::size_t component = 0; value.type && component < widthOf(*value.type); ++component) {
        const double given = value.numbers.at(component);
        if ((min && given < narrow(*min)) || (max && given > narrow(*max))) {
            throw InputError(
                location,
                fmt::format("`{}` is {}, which is out of range: it must be {}", name, value.print(), rangeText()),
                "give a value within the range");
        }
        if (!std::isfinite(given) || (number == Type::Int && (given < INT32_MIN || given > INT32_MAX))) {
            throw InputError(location, fmt::format("`{}` is {}, which is out of range for a 32-bit {}", name,
                                                   value.print(), number == Type::Int ? "int" : "float"));
        }
    }
}

std::size_t NodeSpec::portIndex(std::string_view name) const {
    return static_cast<std::size_t>(std::ranges::find(ports, name, &PortSpec::name) - ports.begin());
}

std::size_t NodeSpec::resultIndex(std::string_view name) const {
    return static_cast<std::size_t>(std::ranges::find(results, name, &ResultSpec::name) - results.begin());
}

const NodeSpec& findSpec(const NodeSpecs& specs, const std::string& op, const Location& location) {
    const auto found = std::ranges::find(specs, op, &NodeSpec::op);
    if (found == specs.end()) {
        std::vector<std::string> ops;
        std::ranges::transform(specs, std::back_inserter(ops), &NodeSpec::op);
        const std::string near = didYouMean(op, ops);
        throw InputError(location, fmt::format("there is no op `{}`", op),
                         near.empty() ? "`kiln nodes` lists the ops" : near);
    }
    return **found;
}

namespace port {

PortSpec number(std::string name, Type type, std::string doc) {
    return {std::move(name), PortType::Number, std::move(doc), type};
}
PortSpec real(std::string name, std::string doc) { return number(std::move(name), Type::Float, std::move(doc)); }
PortSpec integer(std::string name, std::string doc) { return number(std::move(name), Type::Int, std::move(doc)); }
PortSpec vec2(std::string name, std::string doc) { return number(std::move(name), Type::Vec2, std::move(doc)); }
PortSpec vec3(std::string name, std::string doc) { return number(std::move(name), Type::Vec3, std::move(doc)); }

PortSpec flag(std::string name, bool byDefault, std::string doc) {
    return number(std::move(name), Type::Bool, std::move(doc)).byDefault(byDefault ? 1 : 0);
}

PortSpec color(std::string name, std::string doc) {
    return {std::move(name), PortType::Number, std::move(doc), Type::Vec4, true};
}

PortSpec choice(std::string name, std::vector<std::string> choices, std::string doc) {
    PortSpec spec{std::move(name), PortType::Choice, std::move(doc)};
    spec.defaultValue = Constant::ofText(choices.front());
    spec.choices = std::move(choices);
    return std::move(spec).optional();
}

PortSpec file(std::string name, std::vector<std::string> extensions, std::string doc) {
    PortSpec spec{std::move(name), PortType::File, std::move(doc)};
    spec.choices = std::move(extensions);
    return spec;
}

PortSpec code(std::string name, std::string doc) {
    return PortSpec{std::move(name), PortType::Code, std::move(doc)}.optional();
}

PortSpec expression(std::string name, Type type, std::string doc) {
    return {std::move(name), PortType::Expression, std::move(doc), type};
}
PortSpec numbers(std::string name, Type type, std::string doc) {
    return {std::move(name), PortType::Numbers, std::move(doc), type};
}

PortSpec value(std::string name, Contents accepts, std::string doc) {
    return {std::move(name), PortType::Value, std::move(doc), Type::Float, false, accepts};
}

PortSpec values(std::string name, Contents accepts, std::string doc) {
    return {std::move(name), PortType::Values, std::move(doc), Type::Float, false, accepts};
}

}  // namespace port
}  // namespace kiln::graphs
