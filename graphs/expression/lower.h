// Lowers parsed code to a tape, and checks its names and types on the way.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "expression/attribute_types.h"
#include "expression/syntax.h"
#include "expression/tape.h"
#include "expression/types.h"

namespace kiln::graphs {

/// What code knows about one of the graph's inputs.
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
    bool hasIndex = false;                       ///< Whether `index` and `count` exist even without `attributes`.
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
    std::string spelling;  ///< The tokens of the code and of the definitions that it uses.
};

struct Program {
    struct Value {
        std::string name;  ///< The attribute that it is written to. An expression's result has no name.
        std::optional<Type> type;
        std::array<Reg, 4> regs{};
    };

    Tape tape;
    std::vector<Value> values;
    Usage usage;
};

/// Lowers code that writes attributes. After an error, or with attributes of unknown type, the tape is incomplete.
Program lowerCode(const std::vector<Statement>& code, const Environment& environment, Diagnostics& diagnostics);

/// Lowers any `let` statements and then one expression to `type`. A float is rounded to the nearest int, and `fourth`
/// turns a vec3 into a vec4.
Program lowerExpression(const std::vector<Statement>& code, Type type, std::optional<float> fourth,
                        const Environment& environment, Diagnostics& diagnostics);

/// Checks every definition, also those that nothing uses.
Usage checkDefinitions(const Environment& environment, Diagnostics& diagnostics);

}  // namespace kiln::graphs
