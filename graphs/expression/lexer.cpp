#include "expression/lexer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <span>

namespace kiln::graphs {
namespace {

using Kind = Token::Kind;

bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

/// What word processors put in place of quotes, hyphens and spaces.
bool startsTypography(std::string_view text) {
    return text.starts_with("\xE2\x80") || text.starts_with("\u2212") || text.starts_with("\u00A0") ||
           text.starts_with("\u00D7");
}

std::size_t nameLength(std::string_view text) {
    std::size_t length = 0;
    for (; length < text.size() && !startsTypography(text.substr(length)); ++length) {
        const char letter = text[length];
        const bool isLetter = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' ||
                              static_cast<unsigned char>(letter) >= 0x80;
        if (!isLetter && (length == 0 || !isDigit(letter))) {
            break;
        }
    }
    return length;
}

struct Scanned {
    Token token;
    std::size_t length;
};

Scanned scanNumber(std::string_view rest, double largestInt) {
    if (const std::size_t digits = rest.find_first_not_of("0123456789");
        digits < rest.size() && rest.substr(digits).starts_with("..")) {
        rest = rest.substr(0, digits);
    }
    double number = 0;
    const auto [stop, problem] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
    auto length = static_cast<std::size_t>(stop - rest.data());
    const bool whole = std::ranges::all_of(rest.substr(0, length), isDigit);
    const std::string spelling(rest.substr(0, length));
    length += !whole && rest.substr(length).starts_with('f') ? 1U : 0U;
    if (const std::size_t letters = nameLength(rest.substr(length)); letters > 0) {
        return {{Kind::Bad, fmt::format("`{}` is not a number", rest.substr(0, length + letters))}, length + letters};
    }
    if (problem != std::errc() || number > (whole ? largestInt : double{std::numeric_limits<float>::max()})) {
        return {{Kind::Bad, fmt::format("`{}` does not fit a 32-bit {}", spelling,
                                        whole ? "int; end it with `.0` to make it a float" : "float")},
                length};
    }
    return {{whole ? Kind::Int : Kind::Float, spelling, number}, length};
}

Scanned scanReference(std::string_view rest) {
    const bool isNode = rest.front() == '@';
    std::size_t length = 1 + nameLength(rest.substr(1));
    if (length == 1) {
        return {{Kind::Bad, fmt::format("a name must follow `{}`", rest.front())}, 1};
    }
    if (isNode && rest.substr(length).starts_with('.')) {
        length += 1 + nameLength(rest.substr(length + 1));
    }
    return {{isNode ? Kind::Node : Kind::Input, std::string(rest.substr(1, length - 1))}, length};
}

Scanned scan(std::string_view rest, double largestInt) {
    const char first = rest.front();
    if (isDigit(first) || (first == '.' && rest.size() > 1 && isDigit(rest[1]))) {
        return scanNumber(rest, largestInt);
    }
    if (const std::size_t length = nameLength(rest); length > 0) {
        return {{Kind::Name, std::string(rest.substr(0, length))}, length};
    }
    if (first == '$' || first == '@') {
        return scanReference(rest);
    }
    if (first == '\'' || first == '"') {
        const std::size_t close = std::min(rest.find_first_of(std::string{first, '\n'}, 1), rest.size());
        return close < rest.size() && rest[close] == first
                   ? Scanned{{Kind::Text, std::string(rest.substr(1, close - 1))}, close + 1}
                   : Scanned{{Kind::Bad, "this quote is never closed"}, close};
    }
    constexpr std::array pairs{"==", "!=", "<=", ">=", "&&", "||", "+=", "-=", "*=", "/=", "%=", "<<", ">>", ".."};
    if (std::ranges::find(pairs, rest.substr(0, 2)) != pairs.end()) {
        return {{Kind::Symbol, std::string(rest.substr(0, 2))}, 2};
    }
    if (std::string_view("+-*/%<>=!?:.,;()[]{}&|^~").find(first) != std::string_view::npos) {
        return {{Kind::Symbol, std::string(1, first)}, 1};
    }
    if (rest.starts_with("\u00A0")) {
        return {{Kind::Bad, "this is a no-break space; type a plain one"}, 2};
    }
    if (startsTypography(rest)) {
        const std::string_view mark = rest.substr(0, first == '\xE2' ? 3 : 2);
        return {{Kind::Bad, fmt::format("`{}` is a curly quote or other typographic mark; type the plain one", mark)},
                mark.size()};
    }
    return {{Kind::Bad,
             first == '#' ? "a colour stands in quotes: '#ff8020'" : fmt::format("`{}` has no meaning here", first)},
            1};
}

/// Only then may a number be one more than the largest int.
bool endsInPrefixMinus(std::span<const Token> tokens) {
    if (tokens.empty() || tokens.back().text != "-") {
        return false;
    }
    const Token before = tokens.size() > 1 ? tokens[tokens.size() - 2] : Token{Kind::LineEnd};
    return before.kind == Kind::LineEnd || (before.kind == Kind::Symbol && before.text != ")" && before.text != "]");
}

}  // namespace

std::vector<Token> tokenize(std::string_view text, double largestInt) {
    std::vector<Token> tokens;
    int openBrackets = 0;
    for (std::size_t at = 0; at < text.size();) {
        const std::string_view rest = text.substr(at);
        if (rest.starts_with("//")) {
            at += std::min(rest.find('\n'), rest.size());
        } else if (rest.starts_with("/*")) {
            const std::size_t close = rest.find("*/", 2);
            if (close == std::string_view::npos) {
                tokens.push_back({Kind::Bad, "this comment is never closed", 0, at});
                break;
            }
            at += close + 2;
        } else if (rest.front() == '\n' && openBrackets <= 0) {
            tokens.push_back({Kind::LineEnd, "", 0, at++});
            openBrackets = 0;
        } else if (std::string_view(" \t\r\n").find(rest.front()) != std::string_view::npos) {
            ++at;
        } else {
            auto [token, length] = scan(rest, largestInt + (endsInPrefixMinus(tokens) ? 1 : 0));
            token.offset = at;
            openBrackets += rest.front() == '(' || rest.front() == '[' ? 1 : 0;
            openBrackets -= rest.front() == ')' || rest.front() == ']' ? 1 : 0;
            tokens.push_back(std::move(token));
            at += length;
        }
    }
    tokens.push_back({Kind::End, "", 0, text.size()});
    return tokens;
}

bool isIdentifier(std::string_view text) { return !text.empty() && nameLength(text) == text.size(); }

}  // namespace kiln::graphs
