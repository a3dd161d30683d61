// The one description of a node. Validation, `kiln nodes`, the JSON Schema, the reference page and cache keys all
// derive from it. A graph's inputs, and the keys of materials, are described as ports too.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "expression/lower.h"
#include "spec/constant.h"

namespace kiln::graphs {

/// What a node's value may hold, as a set of bits.
using Contents = unsigned;

namespace holds {
constexpr Contents mesh = 1;
constexpr Contents points = 2;
constexpr Contents paths = 4;
constexpr Contents instances = 8;
constexpr Contents image = 16;
constexpr Contents terrain = 32;
constexpr Contents field = 64;
constexpr Contents volume = 128;
constexpr Contents voxels = 256;
constexpr Contents model = mesh | instances;
constexpr Contents geometry = model | points | paths;
constexpr Contents sampled = image | terrain | field | volume;
constexpr Contents anything = geometry | sampled | voxels;
}  // namespace holds

/// "a mesh or instances"
std::string describeContents(Contents contents);

constexpr Sampled sampledIn(Contents contents) {
    switch (contents) {
        case holds::image: return Sampled::Image;
        case holds::terrain: return Sampled::Terrain;
        case holds::field: return Sampled::Field;
        case holds::volume: return Sampled::Volume;
        default: return (contents & holds::sampled) != 0 ? Sampled::Unknown : Sampled::Nothing;
    }
}

enum class PortType : std::uint8_t {
    Number,  ///< Of any `Type`: a literal, or an expression that runs once.
    Text,
    Choice,
    Material,    ///< Text that names a material.
    File,        ///< A path. The node gets the file's bytes.
    Code,        ///< Statements that run on each element.
    Expression,  ///< An expression that runs on each element.
    Value,       ///< Another node's value.
    Values,
    Numbers,  ///< An array of Number.
    Graph,    ///< The graph that a call expands to.
    With,     ///< That graph's inputs, or an effect's constants.
    Effect,   ///< The path of a `.vector_field` file. The node gets its program.
};

struct PortSpec {
    std::string name;
    PortType type = PortType::Number;
    std::string doc;
    Type number = Type::Float;
    bool isColor = false;
    Contents accepts = 0;
    std::optional<Constant> defaultValue;
    bool required = true;
    bool isFixed = false;  ///< It cannot change with time.
    std::optional<double> min;
    std::optional<double> max;
    std::optional<double> step;
    std::string unit;
    std::vector<std::string> choices;  ///< Or a file's extensions.
    bool isPadded = false;             ///< A vec4 that also takes three numbers, with 0 for the fourth.
    bool isAside = false;              ///< The attributes of its values do not pass into the node's own.
    std::string parentPort;            ///< For code, the port whose attributes it reads as `parent.name`.
    Location declared;                 ///< Of a graph's input.

    PortSpec byDefault(double value) && { return std::move(*this).byDefault(std::vector{value}); }
    PortSpec byDefault(std::initializer_list<double> values) && {
        return std::move(*this).byDefault(std::vector(values));
    }
    PortSpec byDefault(const std::vector<double>& values) &&;
    PortSpec optional() &&;
    PortSpec fixed() &&;
    PortSpec atLeast(double low) &&;
    PortSpec within(double low, double high) &&;
    PortSpec in(std::string unitName) &&;
    PortSpec aside() &&;
    PortSpec withParent(std::string portName) &&;

    /// What completes three numbers, where they may stand for a vec4.
    std::optional<float> fourth() const {
        return isColor || isPadded ? std::optional(isColor ? 1.0F : 0.0F) : std::nullopt;
    }

    bool takesText() const { return type >= PortType::Text && type <= PortType::File; }
    /// "vec3", "code": as the reference shows it.
    std::string typeName() const;
    /// "0 to 1", "at least 3", or nothing.
    std::string rangeText() const;
    /// Throws InputError if the value is out of range, not finite, no choice, or no name for a material.
    void check(const Constant& value, const Location& location) const;
};

namespace port {
PortSpec number(std::string name, Type type, std::string doc);
PortSpec real(std::string name, std::string doc);
PortSpec integer(std::string name, std::string doc);
PortSpec flag(std::string name, bool byDefault, std::string doc);
PortSpec vec2(std::string name, std::string doc);
PortSpec vec3(std::string name, std::string doc);
PortSpec color(std::string name, std::string doc);
/// The first choice is the default.
PortSpec choice(std::string name, std::vector<std::string> choices, std::string doc);
PortSpec file(std::string name, std::vector<std::string> extensions, std::string doc);
PortSpec code(std::string name, std::string doc);
PortSpec expression(std::string name, Type type, std::string doc);
PortSpec value(std::string name, Contents accepts, std::string doc);
PortSpec values(std::string name, Contents accepts, std::string doc);
PortSpec numbers(std::string name, Type type, std::string doc);
}  // namespace port

/// What a node makes beside its own value, read as `@node.name`.
struct ResultSpec {
    std::string name;
    std::string doc;
    Contents makes = holds::points;
};

struct NodeSpec {
    std::string op;
    int version = 1;  ///< Raise it whenever the same ports would give another result.
    std::string doc;
    std::vector<PortSpec> ports;
    Contents makes = 0;   ///< 0: whatever its node values hold.
    AttributeTypes adds;  ///< Attributes that it creates, other than standard ones.
    std::vector<ResultSpec> results;

    /// `ports.size()` if there is no such port.
    std::size_t portIndex(std::string_view name) const;
    /// `results.size()` if there is no such result.
    std::size_t resultIndex(std::string_view name) const;
    bool callsGraph() const { return !ports.empty() && ports.front().type == PortType::Graph; }
};

using NodeSpecs = std::vector<const NodeSpec*>;

/// Throws InputError, with the nearest op, if there is no such one.
const NodeSpec& findSpec(const NodeSpecs& specs, const std::string& op, const Location& location);

}  // namespace kiln::graphs
