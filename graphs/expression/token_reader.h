#pragma once

#include "expression/lexer.h"
#include "text/diagnostics.h"

namespace kiln::graphs {

/// Steps through a file in which the end of a line means nothing.
class TokenReader {
public:
    /// Throws InputError at the first thing that is no token, or that `refuse` throws for.
    TokenReader(SourcePtr source, void (*refuse)(const Token&, const Location&), double largestInt = INT32_MAX);

    const Token& peek() const { return tokens_[next_]; }
    const Token& take();
    bool sees(std::string_view text) const;
    bool skip(std::string_view text);
    /// Also takes the front of a longer symbol, as of `*=` in `p.*= 2`.
    bool skipFirstOf(std::string_view text);
    /// These two throw InputError with the hint.
    void expect(std::string_view text, const std::string& hint = {});
    const Token& name(const std::string& hint = {});

    Location at(const Token& token) const { return {source_, token.offset}; }
    [[noreturn]] void failExpecting(const std::string& what, const std::string& hint) const;
    std::string spelling() const;

private:
    SourcePtr source_;
    std::vector<Token> tokens_;
    std::size_t next_ = 0;
};

}  // namespace kiln::graphs
