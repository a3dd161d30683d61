// A recipe as it is written.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "text/source.h"

namespace kiln::graphs::recipe {

struct Syntax {
    /// A list in brackets gives the parts.
    enum class Kind : std::uint8_t {
        Absent,  ///< An optional part that is left out.
        Int,
        Float,
        Text,
        Name,
        Member,        ///< (owner); the text is the member's name, or `*`.
        Index,         ///< (owner, index)
        Call,          ///< (function, arguments...)
        Vector,        ///< (components...); the text names the type, or is empty.
        List,          ///< (items...)
        Prefix,        ///< (operand); `*` makes a pointer type.
        Binary,        ///< (left, right)
        Choice,        ///< (condition, then, otherwise)
        Cast,          ///< (value, type)
        FunctionType,  ///< (parameters..., result)
        Block,         ///< (statements...)
        Var,           ///< (type, value); a function's parameter is a Var too.
        Const,         ///< (type, value)
        Comptime,      ///< (type, value)
        Assign,        ///< (target, value); the text is the operator before `=`.
        If,            ///< (condition, then), or (condition, then, otherwise)
        While,         ///< (condition, body)
        For,           ///< (from, to, body); the text names the counter.
        Return,        ///< (value)
        Break,
        Continue,
        Import,    ///< (alias); the text is the path.
        Function,  ///< (parameters..., result, body)
    };

    Kind kind = Kind::Absent;
    Location location;
    std::string text;
    std::vector<Syntax> parts;
    double number = 0;
    int height = 0;  ///< The height of the tree below this node.

    bool isPresent() const { return kind != Kind::Absent; }
    bool isVariable() const { return kind == Kind::Var || kind == Kind::Const || kind == Kind::Comptime; }

    /// These three pick the parts of a Function.
    std::span<const Syntax> parameters() const { return std::span(parts).first(parts.size() - 2); }
    const Syntax& resultType() const { return parts[parts.size() - 2]; }
    const Syntax& body() const { return parts.back(); }
};

struct ParsedFile {
    std::vector<Syntax> declarations;
    std::string spelling;  ///< The file's tokens, without comments or layout.
};

/// Throws InputError at the first mistake.
ParsedFile parseRecipeFile(const SourcePtr& source);

}  // namespace kiln::graphs::recipe
