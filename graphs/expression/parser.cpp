#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "expression/lexer.h"
#include "expression/syntax.h"

namespace kiln::graphs {
namespace {

using Kind = Token::Kind;

/// From loosest to tightest, as in GLSL.
constexpr std::array<std::array<std::string_view, 4>, 10> precedence{{{"||"},
                                                                      {"&&"},
                                                                      {"|"},
                                                                      {"^"},
                                                                      {"&"},
                                                                      {"==", "!="},
                                                                      {"<", ">", "<=", ">="},
                                                                      {"<<", ">>"},
                                                                      {"+", "-"},
                                                                      {"*", "/", "%"}}};

class Parser {
public:
    explicit Parser(const Snippet& snippet) : snippet_(&snippet), tokens_(tokenize(snippet.text)) {}

    std::vector<Statement> statements(Diagnostics& diagnostics) {
        std::vector<Statement> parsed;
        while (peek().kind != Kind::End) {
            if (atStatementEnd()) {
                ++next_;
                continue;
            }
            const std::size_t first = next_;
            Statement& statement = parsed.emplace_back();
            depth_ = 0;
            if (!diagnostics.collect([&] { parse(statement); })) {
                statement.value = {};
            }
            while (!atStatementEnd()) {
                ++next_;
            }
            statement.spelling = spelling(first);
        }
        return parsed;
    }

private:
    const Token& peek(std::size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
    Location here() const { return snippet_->at(peek().offset); }
    bool at(std::string_view symbol, std::size_t ahead = 0) const {
        return peek(ahead).kind == Kind::Symbol && peek(ahead).text == symbol;
    }
    bool atStatementEnd() const { return peek().kind == Kind::End || peek().kind == Kind::LineEnd || at(";"); }

    bool accept(std::string_view symbol) {
        const bool found = at(symbol);
        next_ += found ? 1 : 0;
        return found;
    }

    [[noreturn]] void expected(std::string_view what, const std::string& suggestion = {}) const {
        if (peek().kind == Kind::Bad) {
            throw InputError(here(), peek().text);
        }
        const std::string found = atStatementEnd() ? "the statement ends" : fmt::format("found `{}`", peek().text);
        throw InputError(here(), fmt::format("expected {}, but {}", what, found), suggestion);
    }

    void expect(std::string_view symbol) {
        if (!accept(symbol)) {
            expected(fmt::format("`{}`", symbol));
        }
    }

    std::string name() {
        if (peek().kind != Kind::Name) {
            expected("a name");
        }
        return tokens_[next_++].text;
    }

    void deepen() {
        if (++depth_ > deepestNesting) {
            throw InputError(here(),
                             fmt::format("the expression is nested too deeply: the limit is {}", deepestNesting));
        }
    }

    std::string spelling(std::size_t first) const {
        std::string text;
        for (std::size_t index = first; index < next_; ++index) {
            const Token& token = tokens_[index];
            if (token.kind == Kind::Text) {
                text += fmt::format("'{}:{} ", token.text.size(), token.text);
            } else if (token.kind != Kind::LineEnd) {
                text += token.kind == Kind::Node ? "@ " : (token.kind == Kind::Input ? "$" : "") + token.text + " ";
            }
        }
        return text;
    }

    bool atAssignment(std::size_t ahead) const {
        return std::ranges::any_of(std::array{"=", "+=", "-=", "*=", "/=", "%="},
                                   [&](auto symbol) { return at(symbol, ahead); });
    }

    void parse(Statement& statement) {
        statement.location = here();
        const bool named = peek().kind == Kind::Name;
        if (named && (peek().text == "let" || peek().text == "fn")) {
            declaration(statement);
        } else if (named && (atAssignment(1) || (at(".", 1) && atAssignment(3)))) {
            statement.kind = Statement::Kind::Assign;
            statement.name = name();
            statement.swizzle = accept(".") ? name() : "";
            statement.update = peek().text.substr(0, peek().text.size() - 1);
            ++next_;
        } else if (named && (peek().text == "if" || peek().text == "for" || peek().text == "while")) {
            throw InputError(here(), fmt::format("there is no `{}` statement", peek().text),
                             "code runs once for each element; choose with `condition ? a : b`");
        } else if (named && peek(1).kind == Kind::Name && at("=", 2)) {
            throw InputError(here(), fmt::format("`{}` does not declare a name", peek().text),
                             fmt::format("write `let {} = ...`", peek(1).text));
        }
        statement.value = expression();
        if (!atStatementEnd()) {
            expected("an operator or the statement's end",
                     at(",")           ? "decimals take a point, as in 0.5, and a vector is written `vec2(a, b)`"
                     : atAssignment(0) ? "only an attribute or a `let` name can be written; `==` compares"
                                       : "");
        }
    }

    void declaration(Statement& statement) {
        const bool isFunction = name() == "fn";
        statement.location = here();
        statement.name = name();
        statement.kind = isFunction ? Statement::Kind::Function : Statement::Kind::Let;
        if (isFunction) {
            expect("(");
            while (!accept(")")) {
                if (std::ranges::find(statement.parameters, peek().text) != statement.parameters.end()) {
                    throw InputError(here(), fmt::format("two parameters are named `{}`", peek().text));
                }
                statement.parameters.push_back(name());
                if (!at(")")) {
                    expect(",");
                }
            }
        }
        expect("=");
    }

    static Expr around(Expr::Kind kind, Location location, std::string text, Expr operand) {
        Expr outer{kind, std::move(location), std::move(text)};
        outer.operands.push_back(std::move(operand));
        return outer;
    }

    Expr expression() {
        deepen();
        Expr result = chain(0);
        if (const Location location = here(); accept("?")) {
            result = around(Expr::Kind::Choice, location, "", std::move(result));
            result.operands.push_back(expression());
            expect(":");
            result.operands.push_back(expression());
        }
        --depth_;
        return result;
    }

    Expr chain(std::size_t level) {
        if (level == precedence.size()) {
            return prefix();
        }
        const auto atOperator = [&] {
            return std::ranges::any_of(precedence.at(level), [&](auto symbol) { return at(symbol); });
        };
        const Location start = here();
        Expr result = chain(level + 1);
        if (atOperator()) {
            result = around(Expr::Kind::Chain, start, "", std::move(result));
        }
        while (atOperator()) {
            const Location location = here();
            const std::string symbol = tokens_[next_++].text;
            result.operands.push_back(around(Expr::Kind::Operator, location, symbol, chain(level + 1)));
        }
        return result;
    }

    Expr prefix() {
        // A line that ends where a value is due can only mean to go on.
        while (peek().kind == Kind::LineEnd && peek(1).text != "let" && peek(1).text != "fn" && !atAssignment(2)) {
            ++next_;
        }
        if (!at("-") && !at("+") && !at("!") && !at("~")) {
            return postfix();
        }
        const Location location = here();
        const std::string symbol = tokens_[next_++].text;
        deepen();
        Expr result = around(Expr::Kind::Prefix, location, symbol, prefix());
        --depth_;
        return result;
    }

    Expr postfix() {
        const int outerDepth = depth_;
        Expr result = primary();
        while (at(".") || at("[")) {
            deepen();
            const bool isMember = tokens_[next_++].text == ".";
            const Location location = here();
            result = around(isMember ? Expr::Kind::Member : Expr::Kind::Index, location, isMember ? name() : "",
                            std::move(result));
            if (!isMember) {
                result.operands.push_back(expression());
                expect("]");
            }
        }
        depth_ = outerDepth;
        return result;
    }

    std::vector<Expr> items(std::string_view close) {
        std::vector<Expr> list;
        while (!accept(close)) {
            list.push_back(expression());
            if (!at(close) && !accept(",")) {
                expected(fmt::format("`,` or `{}`", close));
            }
        }
        return list;
    }

    Expr primary() {
        Expr result{Expr::Kind::Invalid, here(), peek().text, peek().number};
        if (accept("(")) {
            result = expression();
            expect(")");
            return result;
        }
        if (accept("[")) {
            return {Expr::Kind::List, result.location, "", 0, items("]")};
        }
        switch (peek().kind) {
            case Kind::Int: result.kind = Expr::Kind::Int; break;
            case Kind::Float: result.kind = Expr::Kind::Float; break;
            case Kind::Text: result.kind = Expr::Kind::Text; break;
            case Kind::Input: result.kind = Expr::Kind::Input; break;
            case Kind::Node: result.kind = Expr::Kind::Node; break;
            case Kind::Name: result.kind = Expr::Kind::Name; break;
            default: expected("a value");
        }
        ++next_;
        if (result.kind == Expr::Kind::Name && accept("(")) {
            result.kind = Expr::Kind::Call;
            result.operands = items(")");
        } else if (result.kind == Expr::Kind::Name && (result.text == "true" || result.text == "false")) {
            result.kind = Expr::Kind::Bool;
            result.number = result.text == "true" ? 1 : 0;
        }
        return result;
    }

    const Snippet* snippet_;
    std::vector<Token> tokens_;
    std::size_t next_ = 0;
    int depth_ = 0;
};

}  // namespace

std::vector<Statement> parseStatements(const Snippet& snippet, Diagnostics& diagnostics) {
    return Parser(snippet).statements(diagnostics);
}

}  // namespace kiln::graphs
