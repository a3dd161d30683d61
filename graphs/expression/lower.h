#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "expression/syntax.h"
#include "expression/tape.h"
#include "expression/types.h"

namespace kiln::graphs {

/// Before the name of an attribute that belongs to what a particle is born from.
constexpr std::string_view parentPrefix = "parent.";

/// The attributes that code may read, beside the standard ones.
struct AttributeTypes {
    std::map<std::string, std::optional<Type>, std::less<>> types;  ///< No type: only a cook can tell.
    bool open = false;                                              ///< There may be others.

    Sampled sampled = Sampled::Unknown;  ///< Where these are a whole node's.

    void merge(const AttributeTypes& others);
    bool operator==(const AttributeTypes&) const = default;
};

struct InputView {
    enum class Kind : std::uint8_t { Unknown, Number, Text, Node };

    Kind kind = Kind::Unknown;
    Type type = Type::Float;
    std::string text;
    const std::vector<std::string>* choices = nullptr;
};

using InputViews = std::map<std::string, InputView, std::less<>>;

/// What the names in a piece of code can mean.
struct Environment {
    const Definitions* definitions = nullptr;
    const InputViews* inputs = nullptr;
    const AttributeTypes* attributes = nullptr;  ///< Null where code runs once, on no element.
    bool hasIndex = false;                       ///< `index` and `count` exist even so.
    std::string fixedPort;                       ///< If set, the code belongs to this port and may not read time.
    std::function<AttributeTypes(const std::string& node)> attributesOfNode;
};

/// What code depends on, beside its elements.
struct Usage {
    struct NodeUse {
        std::string name;  ///< As written: `@wall` or `$wall`.
        Location location;
    };

    std::set<std::string> inputs;
    std::vector<NodeUse> nodes;  ///< Every mention, in order.
    bool time = false;
    bool dt = false;
    bool index = false;
    std::string spelling;  ///< Of the code and of the definitions that it uses.
};

struct Program {
    struct Value {
        std::string name;  ///< Of the attribute that it is written to; empty for an expression's result.
        std::optional<Type> type;
        std::array<Reg, 4> regs{};
    };

    Tape tape;
    std::vector<Value> values;
    Usage usage;
};

/// Lowers code that writes attributes. After an error, or with attributes of unknown type, the tape is incomplete.
Program lowerCode(const std::vector<Statement>& code, const Environment& environment, Diagnostics& diagnostics);

/// Lowers any `let` statements and then one expression to `type`. An int is rounded to the nearest; a `fourth`
/// completes a vec3.
Program lowerExpression(const std::vector<Statement>& code, Type type, std::optional<float> fourth,
                        const Environment& environment, Diagnostics& diagnostics);

/// Checks every definition, also those that nothing uses.
Usage checkDefinitions(const Environment& environment, Diagnostics& diagnostics);

}  // namespace kiln::graphs
