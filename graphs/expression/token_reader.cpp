#include "expression/token_reader.h"

#include <fmt/core.h>

namespace kiln::graphs {

using Kind = Token::Kind;

TokenReader::TokenReader(SourcePtr source, void (*refuse)(const Token&, const Location&), double largestInt)
    : source_(std::move(source)), tokens_(tokenize(source_->text, largestInt)) {
    std::erase_if(tokens_, [](const Token& token) { return token.kind == Kind::LineEnd; });
    for (const Token& token : tokens_) {
        refuse(token, at(token));
        if (token.kind == Kind::Bad) {
            throw InputError(at(token), token.text);
        }
    }
}

const Token& TokenReader::take() {
    const Token& token = peek();
    next_ += token.kind == Kind::End ? 0 : 1;
    return token;
}

bool TokenReader::sees(std::string_view text) const { return peek().text == text && peek().kind != Kind::Text; }

bool TokenReader::skipFirstOf(std::string_view text) {
    Token& token = tokens_[next_];
    if (token.kind != Kind::Symbol || token.text.size() <= text.size() || !token.text.starts_with(text)) {
        return skip(text);
    }
    token.text.erase(0, text.size());
    token.offset += text.size();
    return true;
}

bool TokenReader::skip(std::string_view text) {
    const bool found = sees(text);
    next_ += found ? 1 : 0;
    return found;
}

void TokenReader::expect(std::string_view text, const std::string& hint) {
    if (!skip(text)) {
        failExpecting(fmt::format("`{}`", text), hint);
    }
}

const Token& TokenReader::name(const std::string& hint) {
    if (peek().kind != Kind::Name) {
        failExpecting("a name", hint);
    }
    return take();
}

void TokenReader::failExpecting(const std::string& what, const std::string& hint) const {
    const std::string found = peek().kind == Kind::End ? "the file ends" : fmt::format("found `{}`", peek().text);
    throw InputError(at(peek()), fmt::format("expected {}, but {}", what, found), hint);
}

std::string TokenReader::spelling() const {
    std::string text;
    for (const Token& token : tokens_) {
        text += token.kind == Kind::Text ? fmt::format("'{}'{} ", token.text.size(), token.text) : token.text + " ";
    }
    return text;
}

}  // namespace kiln::graphs
