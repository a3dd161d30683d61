#include "expression/token_reader.h"

#include <fmt/core.h>

namespace kiln::graphs {

TokenReader::TokenReader(SourcePtr source, TokenCheck check, double largestInt)
    : source_(std::move(source)), tokens_(tokenize(source_->text, largestInt)) {
    std::erase_if(tokens_, [](const Token& token) { return token.kind == Token::Kind::LineEnd; });
    for (const Token& token : tokens_) {
        check(token, locationOf(token));
        if (token.kind == Token::Kind::Bad) {
            throw InputError(locationOf(token), token.text);
        }
    }
}

const Token& TokenReader::take() {
    const Token& token = peek();
    if (token.kind != Token::Kind::End) {
        ++next_;
    }
    return token;
}

bool TokenReader::sees(std::string_view text) const { return peek().text == text && !sees(Token::Kind::Text); }

bool TokenReader::skip(std::string_view text) {
    if (!sees(text)) {
        return false;
    }
    ++next_;
    return true;
}

bool TokenReader::skipFrontOfSymbol(std::string_view text) {
    Token& token = tokens_[next_];
    const bool isLongerSymbol = token.kind == Token::Kind::Symbol && token.text.size() > text.size();
    if (isLongerSymbol && token.text.starts_with(text)) {
        token.text.erase(0, text.size());
        token.offset += text.size();
        return true;
    }
    return skip(text);
}

void TokenReader::expect(std::string_view text, const std::string& hint) {
    if (!skip(text)) {
        failExpecting(fmt::format("`{}`", text), hint);
    }
}

const Token& TokenReader::expectName(const std::string& hint) {
    if (!sees(Token::Kind::Name)) {
        failExpecting("a name", hint);
    }
    return take();
}

void TokenReader::failExpecting(const std::string& what, const std::string& hint) const {
    const std::string found = sees(Token::Kind::End) ? "the file ends" : fmt::format("found `{}`", peek().text);
    throw InputError(here(), fmt::format("expected {}, but {}", what, found), hint);
}

Location TokenReader::locationOf(const Token& token) const { return {source_, token.offset}; }

Location TokenReader::here() const { return locationOf(peek()); }

std::string TokenReader::spelling() const {
    std::string text;
    for (const Token& token : tokens_) {
        if (token.kind == Token::Kind::Text) {
            text += fmt::format("'{}'", token.text.size());
        }
        text += token.text + " ";
    }
    return text;
}

}  // namespace kiln::graphs
