#include "expression/lexer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "text/characters.h"

namespace kiln::graphs {
namespace {

/// A token, and how many bytes of the text it takes.
struct ScannedToken {
    Token token;
    std::size_t length = 0;
};

ScannedToken scannedAs(Token::Kind kind, std::string_view text, std::size_t length) {
    return {.token = {kind, std::string(text)}, .length = length};
}

ScannedToken scannedAsBad(std::string_view problem, std::size_t length) {
    return scannedAs(Token::Kind::Bad, problem, length);
}

bool isDecimalDigit(char letter) { return letter >= '0' && letter <= '9'; }

/// Every character outside ASCII counts as a letter.
bool isNameLetter(char letter) {
    const bool isLowercase = letter >= 'a' && letter <= 'z';
    const bool isUppercase = letter >= 'A' && letter <= 'Z';
    const bool isAscii = static_cast<unsigned char>(letter) < 0x80;
    return isLowercase || isUppercase || letter == '_' || !isAscii;
}

bool startsWithNoBreakSpace(std::string_view text) { return text.starts_with("\u00A0"); }

/// Word processors put these marks in place of quotes, hyphens, spaces and stars.
bool startsWithTypographicMark(std::string_view text) {
    constexpr std::string_view quoteOrDashPrefix = "\xE2\x80";  // U+2000 to U+203F start with these two bytes.
    constexpr std::string_view minusSign = "\u2212";
    constexpr std::string_view timesSign = "\u00D7";
    return text.starts_with(quoteOrDashPrefix) || text.starts_with(minusSign) || text.starts_with(timesSign) ||
           startsWithNoBreakSpace(text);
}

/// The length of the name at the start of the text, or 0 if there is none.
std::size_t leadingNameLength(std::string_view text) {
    if (!text.empty() && isDecimalDigit(text.front())) {
        return 0;
    }
    std::size_t length = 0;
    for (const char letter : text) {
        const bool suitsName = isNameLetter(letter) || isDecimalDigit(letter);
        if (!suitsName || startsWithTypographicMark(text.substr(length))) {
            break;
        }
        ++length;
    }
    return length;
}

ScannedToken scanNumberToken(std::string_view rest, double largestInt) {
    // In a range such as `0..8`, the first dot is not a decimal point.
    const std::size_t leadingDigits = skipWhile(rest, 0, "0123456789");
    if (rest.substr(leadingDigits).starts_with("..")) {
        rest = rest.substr(0, leadingDigits);
    }

    double number = 0;
    const auto [stop, problem] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
    auto length = static_cast<std::size_t>(stop - rest.data());
    const std::string spelling(rest.substr(0, length));
    const bool isInt = std::all_of(spelling.begin(), spelling.end(), isDecimalDigit);
    if (!isInt && rest.substr(length).starts_with('f')) {
        ++length;
    }

    const std::size_t trailingLetters = leadingNameLength(rest.substr(length));
    if (trailingLetters > 0) {
        length += trailingLetters;
        return scannedAsBad(fmt::format("`{}` is not a number", rest.substr(0, length)), length);
    }

    const double largest = isInt ? largestInt : double{std::numeric_limits<float>::max()};
    if (problem != std::errc() || number > largest) {
        const char* type = isInt ? "int; end it with `.0` to make it a float" : "float";
        return scannedAsBad(fmt::format("`{}` does not fit a 32-bit {}", spelling, type), length);
    }

    const Token::Kind kind = isInt ? Token::Kind::Int : Token::Kind::Float;
    return {.token = {kind, spelling, number}, .length = length};
}

/// Scans `$input`, `@node` or `@node.result`.
ScannedToken scanReferenceToken(std::string_view rest) {
    const char sigil = rest.front();
    const std::size_t nameLength = leadingNameLength(rest.substr(1));
    if (nameLength == 0) {
        return scannedAsBad(fmt::format("a name must follow `{}`", sigil), 1);
    }

    const bool isNode = sigil == '@';
    std::size_t end = 1 + nameLength;
    if (isNode && rest.substr(end).starts_with('.')) {
        ++end;
        end += leadingNameLength(rest.substr(end));
    }
    const Token::Kind kind = isNode ? Token::Kind::Node : Token::Kind::Input;
    return scannedAs(kind, rest.substr(1, end - 1), end);
}

ScannedToken scanTextToken(std::string_view rest) {
    const char quote = rest.front();
    const std::size_t close = skipUntil(rest, 1, std::string{quote, '\n'});
    if (!rest.substr(close).starts_with(quote)) {
        return scannedAsBad("this quote is never closed", close);
    }
    return scannedAs(Token::Kind::Text, rest.substr(1, close - 1), close + 1);
}

/// The length of the symbol at the start of the text, or 0 if there is none.
std::size_t leadingSymbolLength(std::string_view rest) {
    constexpr std::array pairs{"==", "!=", "<=", ">=", "&&", "||", "+=", "-=", "*=", "/=", "%=", "<<", ">>", ".."};
    for (const char* pair : pairs) {
        if (rest.starts_with(pair)) {
            return 2;
        }
    }
    if (isOneOf(rest.front(), "+-*/%<>=!?:.,;()[]{}&|^~")) {
        return 1;
    }
    return 0;
}

/// Says what is wrong with a character that starts no token.
ScannedToken scanStrayCharacter(std::string_view rest) {
    if (startsWithNoBreakSpace(rest)) {
        return scannedAsBad("this is a no-break space; type a plain one", 2);
    }
    if (startsWithTypographicMark(rest)) {
        const bool hasThreeBytes = rest.front() == '\xE2';
        const std::string_view mark = rest.substr(0, hasThreeBytes ? 3 : 2);
        return scannedAsBad(fmt::format("`{}` is a curly quote or other typographic mark; type the plain one", mark),
                            mark.size());
    }
    if (rest.front() == '#') {
        return scannedAsBad("a colour stands in quotes: '#ff8020'", 1);
    }
    return scannedAsBad(fmt::format("`{}` has no meaning here", rest.front()), 1);
}

ScannedToken scanToken(std::string_view rest, double largestInt) {
    const char first = rest.front();
    const bool startsFraction = first == '.' && rest.size() > 1 && isDecimalDigit(rest[1]);
    if (isDecimalDigit(first) || startsFraction) {
        return scanNumberToken(rest, largestInt);
    }
    if (const std::size_t length = leadingNameLength(rest); length > 0) {
        return scannedAs(Token::Kind::Name, rest.substr(0, length), length);
    }
    if (first == '$' || first == '@') {
        return scanReferenceToken(rest);
    }
    if (first == '\'' || first == '"') {
        return scanTextToken(rest);
    }
    if (const std::size_t length = leadingSymbolLength(rest); length > 0) {
        return scannedAs(Token::Kind::Symbol, rest.substr(0, length), length);
    }
    return scanStrayCharacter(rest);
}

/// Whether the last token is a minus that negates what follows, rather than one that subtracts.
bool endsInPrefixMinus(const std::vector<Token>& tokens) {
    if (tokens.empty() || tokens.back().text != "-") {
        return false;
    }
    if (tokens.size() == 1) {
        return true;
    }
    const Token& before = tokens[tokens.size() - 2];
    if (before.kind == Token::Kind::Symbol) {
        return before.text != ")" && before.text != "]";
    }
    return before.kind == Token::Kind::LineEnd;
}

/// Appends the token that starts at `position`, and returns its length.
std::size_t appendToken(std::string_view text, std::size_t position, double largestInt, std::vector<Token>& tokens) {
    // The lowest int is one further from zero than the largest.
    const double limit = endsInPrefixMinus(tokens) ? largestInt + 1 : largestInt;
    ScannedToken scanned = scanToken(text.substr(position), limit);
    scanned.token.offset = position;
    tokens.push_back(std::move(scanned.token));
    return scanned.length;
}

int bracketDepthChange(char letter) {
    if (letter == '(' || letter == '[') {
        return 1;
    }
    if (letter == ')' || letter == ']') {
        return -1;
    }
    return 0;
}

}  // namespace

std::vector<Token> tokenize(std::string_view text, double largestInt) {
    std::vector<Token> tokens;
    int openBrackets = 0;
    std::size_t position = 0;
    while (position < text.size()) {
        const std::string_view rest = text.substr(position);
        if (rest.starts_with("//")) {
            position = skipUntil(text, position, "\n");
        } else if (rest.starts_with("/*")) {
            const std::size_t close = text.find("*/", position + 2);
            if (close == std::string_view::npos) {
                tokens.push_back(
                    {.kind = Token::Kind::Bad, .text = "this comment is never closed", .offset = position});
                break;
            }
            position = close + 2;
        } else if (rest.front() == '\n' && openBrackets <= 0) {
            tokens.push_back({.kind = Token::Kind::LineEnd, .offset = position});
            openBrackets = 0;
            ++position;
        } else if (isOneOf(rest.front(), " \t\r\n")) {
            ++position;
        } else {
            openBrackets += bracketDepthChange(rest.front());
            position += appendToken(text, position, largestInt, tokens);
        }
    }
    tokens.push_back({.kind = Token::Kind::End, .offset = text.size()});
    return tokens;
}

bool isIdentifier(std::string_view text) { return !text.empty() && leadingNameLength(text) == text.size(); }

}  // namespace kiln::graphs
