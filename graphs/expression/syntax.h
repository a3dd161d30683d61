// The syntax tree of the expression language.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "text/diagnostics.h"

namespace kiln::graphs {

struct Expr {
    enum class Kind : std::uint8_t {
        Invalid,  ///< The expression did not parse, and that has been reported.
        Int,
        Float,
        Bool,
        Text,
        Name,
        Input,
        Node,
        List,
        Vector,    ///< A JSON array of numbers and expressions.
        Call,      ///< `text(operands...)`
        Member,    ///< `operand.text`
        Index,     ///< `operand[operand]`
        Prefix,    ///< `text operand`
        Chain,     ///< An operand, then Operators of one precedence, so that a long sum is not deep.
        Operator,  ///< `text operand`, within a chain.
        Choice,    ///< `operand ? operand : operand`
    };

    Kind kind = Kind::Invalid;
    Location location;
    std::string text;
    double number = 0;
    std::vector<Expr> operands;
};

struct Statement {
    /// A Result is an expression that stands alone.
    enum class Kind : std::uint8_t { Let, Function, Assign, Result };

    Kind kind = Kind::Result;
    Location location;
    std::string name;
    std::vector<std::string> parameters;
    std::string swizzle;  ///< The components that an assignment writes, such as "xz". Empty for all.
    std::string update;   ///< The operator of an assignment: "+" for `+=`, and empty for `=`.
    Expr value;
    std::string spelling;  ///< The tokens without comments, layout or node names, for cache keys.
    bool inModule = false;
};

/// What `define` and imported modules offer to every expression of a graph.
using Definitions = std::map<std::string, Statement, std::less<>>;

/// Reports each statement that does not parse, and goes on with the next.
std::vector<Statement> parseStatements(const Snippet& snippet, Diagnostics& diagnostics);

}  // namespace kiln::graphs
