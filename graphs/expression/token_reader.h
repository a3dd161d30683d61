// Steps through the tokens of a file in which the end of a line means nothing: a recipe or a vector field.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "expression/lexer.h"
#include "text/diagnostics.h"

namespace kiln::graphs {

class TokenReader {
public:
    /// Throws InputError for a token that the file's language does not have.
    using TokenCheck = void (*)(const Token&, const Location&);

    /// Throws InputError at the first token that is bad, or that fails `check`.
    TokenReader(SourcePtr source, TokenCheck check, double largestInt = INT32_MAX);

    const Token& peek() const { return tokens_[next_]; }
    /// Returns the next token and moves past it, but never past the End token.
    const Token& take();

    /// Whether the next token is this word or symbol. Text in quotes never matches.
    bool sees(std::string_view text) const;
    bool sees(Token::Kind kind) const { return peek().kind == kind; }
    /// Takes the next token if it is this word or symbol, and returns whether it did.
    bool skip(std::string_view text);
    /// As `skip`, but also takes the front of a longer symbol, such as the `*` of `*=` in `p.*= 2`.
    bool skipFrontOfSymbol(std::string_view text);

    /// These three throw InputError with the hint.
    void expect(std::string_view text, const std::string& hint = {});
    const Token& expectName(const std::string& hint = {});
    [[noreturn]] void failExpecting(const std::string& what, const std::string& hint = {}) const;

    Location locationOf(const Token& token) const;
    /// The location of the next token.
    Location here() const;
    /// All tokens of the file, without comments or layout, for cache keys.
    std::string spelling() const;

private:
    SourcePtr source_;
    std::vector<Token> tokens_;
    std::size_t next_ = 0;
};

}  // namespace kiln::graphs
