// A recipe as it is written.
#pragma once

#include "text/source.h"

namespace kiln::graphs::recipe {

struct Syntax {
    enum class Kind : std::uint8_t {
        Absent,
        Int,
        Float,
        Text,
        Name,
        Member,        ///< (owner); the text is its name, or `*`.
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
        Var,           ///< (type, value), like the next two and a parameter.
        Const,
        Comptime,
        Assign,  ///< (target, value); the text is the operator before `=`.
        If,      ///< (condition, then, otherwise)
        While,   ///< (condition, body)
        For,     ///< (from, to, body)
        Return,  ///< (value)
        Break,
        Continue,
        Import,    ///< (alias)
        Function,  ///< (parameters..., result, body)
    };

    Kind kind = Kind::Absent;
    Location location;
    std::string text;
    std::vector<Syntax> parts;
    double number = 0;
    int height = 0;

    explicit operator bool() const { return kind != Kind::Absent; }
};

struct ParsedFile {
    std::vector<Syntax> declarations;
    std::string spelling;  ///< Free of comments and layout.
};

/// Throws InputError at the first mistake.
ParsedFile parse(const SourcePtr& source);

}  // namespace kiln::graphs::recipe
