#pragma once

#include <functional>

#include "common/imported_model.h"
#include "expr/code.h"
#include "values/cook_error.h"
#include "values/input_file.h"

namespace kiln {

namespace holds = graphs::holds;
namespace port = graphs::port;

/// What stands on one port at one moment.
struct PortValue {
    std::optional<graphs::Constant> constant;
    std::vector<graphs::Constant> list;
    std::vector<Value> values;
    Code code;
    InputFilePtr file;
    graphs::VectorFieldPtr effect;
    bool isSimulated = false;  ///< Its values come from a simulation, so they stand as at the frame's end at any time.
    graphs::RecipePtr recipe;
};

struct TimeSpan {
    double from = 0;
    double to = 0;
};

/// All that a node can see. Values have been checked against its spec.
struct Ports {
    const graphs::NodeSpec* spec = nullptr;
    std::vector<PortValue> values;
    std::string graph;  ///< For `MaterialRef`.
    std::function<void(const std::string& message, const std::string& suggestion)> warn;
    std::function<void()> poll;  ///< If set, a long node calls it now and then; it throws once the cook is stopped.
    double time = 0;             ///< In the node's own graph. Only a node with `readsTime` or `start` may look.
    double fps = 0;
    std::optional<TimeSpan> loop;  ///< The timeline, for a simulation that must end as it begins.

    const PortValue& operator[](std::string_view name) const { return values.at(spec->portIndex(name)); }
    /// Whether an optional port was given.
    bool has(std::string_view name) const {
        return (*this)[name].constant || (*this)[name].code.script || !(*this)[name].values.empty();
    }

    const graphs::Constant& constant(std::string_view name) const { return (*this)[name].constant.value(); }
    float real(std::string_view name) const { return vector<4>(name).x; }
    /// For times and rates: see `Constant::decimal`.
    double decimal(std::string_view name) const { return constant(name).decimal(); }
    std::int32_t integer(std::string_view name) const { return static_cast<std::int32_t>(constant(name).numbers[0]); }
    /// An int, or a component rounded to one, whose range has no negative numbers.
    std::size_t count(std::string_view name, std::size_t component = 0) const {
        return static_cast<std::size_t>(std::floor(std::min(constant(name).numbers.at(component), 1e18) + 0.5));
    }
    bool flag(std::string_view name) const { return integer(name) != 0; }
    const std::string& text(std::string_view name) const { return constant(name).text; }
    template <int Width>
    glm::vec<Width, float> vector(std::string_view name) const {
        return vectorOf(constant(name));
    }
    /// The place of a choice among the port's choices, as an enum in the same order.
    template <class Choice>
    Choice choice(std::string_view name) const {
        const auto& choices = spec->ports.at(spec->portIndex(name)).choices;
        return static_cast<Choice>(std::ranges::find(choices, text(name)) - choices.begin());
    }

    const Code& code(std::string_view name) const { return (*this)[name].code; }
    const Geometry& geometry(std::string_view name) const { return *(*this)[name].values.at(0).geometry(); }
    const Image& image(std::string_view name) const { return *(*this)[name].values.at(0).image(); }
    const Terrain& terrain(std::string_view name) const { return *(*this)[name].values.at(0).terrain(); }
    std::vector<GeometryPtr> geometries(std::string_view name) const {
        std::vector<GeometryPtr> all;
        std::ranges::transform((*this)[name].values, std::back_inserter(all), &Value::geometry);
        return all;
    }

    static vec4 vectorOf(const graphs::Constant& value) {
        return {value.numbers[0], value.numbers[1], value.numbers[2], value.numbers[3]};
    }
};

/// The state of a stateful node. Times are those of the node's own graph.
class Simulation {
public:
    /// The ports as they stand at a time.
    using PortsAt = std::function<Ports(double time)>;

    /// Covers what happens after `from`, up to and including `to`.
    struct Step {
        double from = 0;
        double to = 0;
        double frameEnd = 0;  ///< The time of the first frame that shows it.
    };

    Simulation(double firstEvent, int stepsInFrame) : begins(firstEvent), substeps(stepsInFrame) {}
    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;
    virtual ~Simulation() = default;

    virtual void step(const Step& step, const PortsAt& portsAt) = 0;
    virtual Value value() const = 0;
    /// For a node with a `loop` port, at the loop's end: moves its past back by one round, and says whether every
    /// further round will end like this one.
    virtual bool rewind() { return true; }

    double begins;  ///< No step ends before this.
    int substeps;
};

/// A spec and what it does. A static or animated node has `cook`; a stateful one has `start`.
struct NodeType {
    graphs::NodeSpec spec;
    Value (*cook)(const Ports&) = nullptr;
    std::unique_ptr<Simulation> (*start)(const Ports&) = nullptr;
    /// For a node that reads a file: asks for each of its companions, and returns the materials that it names.
    std::vector<std::string> (*scan)(const InputFile&, const formats::Companions&) = nullptr;
    std::string libraries;  ///< The versions of libraries that shape its result.
    std::string selector;   ///< A port that picks one of the values on `in`, so that the others need not be cooked.
    bool isStored = false;  ///< It is expensive, so its value is kept in the cache: a simulation's in each frame, and
                            ///< any other's if it is static.
    /// Whether it looks at `Ports::time`. It is asked before anything runs, so only constants and effects are there.
    bool (*readsTime)(const Ports&) = nullptr;
};

/// In the order of their ops.
const std::vector<NodeType>& nodeTypes();
const NodeType& nodeType(std::string_view op);
graphs::NodeSpecs nodeSpecs();
/// What `@node.result` expands to. No graph can name it.
const NodeType& resultPicker();
/// The one node in a recipe's graph. No graph can name it either.
const NodeType& recipeRunner();

}  // namespace kiln
