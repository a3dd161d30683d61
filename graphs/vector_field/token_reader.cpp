#include "vector_field/token_reader.h"

#include <fmt/core.h>

namespace kiln::graphs {

using Kind = Token::Kind;

TokenReader::TokenReader(SourcePtr source) : source_(std::move(source)), tokens_(tokenize(source_->text)) {
    std::erase_if(tokens_, [](const Token& token) { return token.kind == Kind::LineEnd; });
    for (const Token& token : tokens_) {
        if (token.kind == Kind::Bad && source_->text[token.offset] == '#') {
            throw InputError(at(token), "a vector field has no preprocessor", "name a value with `const float4`");
        }
        if (token.kind == Kind::Bad) {
            throw InputError(at(token), token.text);
        }
        if (token.kind == Kind::Input || token.kind == Kind::Node || token.kind == Kind::Text) {
            throw InputError(at(token), "a vector field cannot read text, inputs or nodes",
                             "declare a `const float4`, and set it in the node's `with`");
        }
    }
}

const Token& TokenReader::take() {
    const Token& token = peek();
    next_ += token.kind == Kind::End ? 0 : 1;
    return token;
}

bool TokenReader::sees(std::string_view text) const { return peek().text == text; }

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
        text += token.text + " ";
    }
    return text;
}

}  // namespace kiln::graphs
