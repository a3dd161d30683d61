// Splits text into tokens. Expressions, recipes and vector fields all use this lexer.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::graphs {

struct Token {
    enum class Kind : std::uint8_t {
        Name,
        Input,  ///< `$name`; the text has no `$`.
        Node,   ///< `@name` or `@name.result`; the text has no `@`.
        Int,
        Float,
        Text,
        Symbol,
        LineEnd,  ///< The end of a line is a token only where no bracket is open.
        Bad,      ///< The text says what is wrong.
        End,
    };

    Kind kind = Kind::End;
    std::string text;
    double number = 0;
    std::size_t offset = 0;
};

/// The last token is always End.
std::vector<Token> tokenize(std::string_view text, double largestInt = INT32_MAX);

bool isIdentifier(std::string_view text);

}  // namespace kiln::graphs
