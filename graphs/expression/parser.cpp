// Parses the expression language by recursive descent.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "expression/lexer.h"
#include "expression/syntax.h"
#include "text/suggest.h"

namespace kiln::graphs {
namespace {

using OperatorLevel = std::array<std::string_view, 4>;

/// The binary operators, from loosest to tightest, as in GLSL.
constexpr std::array<OperatorLevel, 10> expressionOperatorLevels{{
    {"||"},
    {"&&"},
    {"|"},
    {"^"},
    {"&"},
    {"==", "!="},
    {"<", ">", "<=", ">="},
    {"<<", ">>"},
    {"+", "-"},
    {"*", "/", "%"},
}};

Expr exprAround(Expr::Kind kind, Location location, std::string text, Expr operand) {
    Expr outer{kind, std::move(location), std::move(text)};
    outer.operands.push_back(std::move(operand));
    return outer;
}

/// Node names are left out, so that renaming a node changes no cache key.
std::string spellingOfToken(const Token& token) {
    switch (token.kind) {
        case Token::Kind::Text: return fmt::format("'{}:{} ", token.text.size(), token.text);
        case Token::Kind::LineEnd: return "";
        case Token::Kind::Node: return "@ ";
        case Token::Kind::Input: return "$" + token.text + " ";
        default: return token.text + " ";
    }
}

bool isDeclarationKeyword(const Token& token) { return token.text == "let" || token.text == "fn"; }

class ExpressionParser {
public:
    explicit ExpressionParser(const Snippet& snippet) : snippet_(&snippet), tokens_(tokenize(snippet.text)) {}

    std::vector<Statement> parseAll(Diagnostics& diagnostics) {
        std::vector<Statement> statements;
        while (peek().kind != Token::Kind::End) {
            if (seesStatementEnd()) {
                ++next_;
            } else {
                statements.push_back(parseOrSkipStatement(diagnostics));
            }
        }
        return statements;
    }

private:
    const Token& peek(std::size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }

    const Token& take() {
        const Token& token = peek();
        ++next_;
        return token;
    }

    Location here() const { return snippet_->at(peek().offset); }

    bool sees(std::string_view symbol, std::size_t ahead = 0) const {
        const Token& token = peek(ahead);
        return token.kind == Token::Kind::Symbol && token.text == symbol;
    }

    bool seesStatementEnd() const {
        return peek().kind == Token::Kind::End || peek().kind == Token::Kind::LineEnd || sees(";");
    }

    bool seesAssignmentOperator(std::size_t ahead) const {
        constexpr std::array symbols{"=", "+=", "-=", "*=", "/=", "%="};
        return std::any_of(symbols.begin(), symbols.end(), [&](const char* symbol) { return sees(symbol, ahead); });
    }

    bool seesOperatorOfLevel(std::size_t level) const {
        const OperatorLevel& symbols = expressionOperatorLevels.at(level);
        return std::any_of(symbols.begin(), symbols.end(), [&](std::string_view symbol) { return sees(symbol); });
    }

    bool skip(std::string_view symbol) {
        if (!sees(symbol)) {
            return false;
        }
        ++next_;
        return true;
    }

    [[noreturn]] void failExpecting(std::string_view what, const std::string& hint = {}) const {
        if (peek().kind == Token::Kind::Bad) {
            throw InputError(here(), peek().text);
        }
        const std::string found = seesStatementEnd() ? "the statement ends" : fmt::format("found `{}`", peek().text);
        throw InputError(here(), fmt::format("expected {}, but {}", what, found), hint);
    }

    void expect(std::string_view symbol) {
        if (!skip(symbol)) {
            failExpecting(fmt::format("`{}`", symbol));
        }
    }

    std::string expectName() {
        if (peek().kind != Token::Kind::Name) {
            failExpecting("a name");
        }
        return take().text;
    }

    void increaseDepth() {
        ++depth_;
        if (depth_ > deepestNesting) {
            throw InputError(here(),
                             fmt::format("the expression is nested too deeply: the limit is {}", deepestNesting));
        }
    }

    /// A statement that does not parse keeps its name and gets an Invalid value, so its uses cause no further errors.
    Statement parseOrSkipStatement(Diagnostics& diagnostics) {
        const std::size_t firstToken = next_;
        depth_ = 0;
        Statement statement;
        diagnostics.collect([&] { parseStatement(statement); });

        while (!seesStatementEnd()) {
            ++next_;
        }
        for (std::size_t index = firstToken; index < next_; ++index) {
            statement.spelling += spellingOfToken(tokens_[index]);
        }
        return statement;
    }

    void parseStatement(Statement& statement) {
        statement.location = here();
        if (peek().kind == Token::Kind::Name) {
            parseStatementHead(statement);
        }
        Expr value = parseExpression();
        expectStatementEnd();
        statement.value = std::move(value);
    }

    /// Reads what stands before the value of a statement that starts with a name. That may be nothing.
    void parseStatementHead(Statement& statement) {
        const std::string& word = peek().text;
        const bool assignsWhole = seesAssignmentOperator(1);
        const bool assignsComponents = sees(".", 1) && seesAssignmentOperator(3);
        if (isDeclarationKeyword(peek())) {
            parseDeclarationHead(statement);
        } else if (assignsWhole || assignsComponents) {
            parseAssignmentHead(statement);
        } else if (word == "if" || word == "for" || word == "while") {
            throw InputError(here(), fmt::format("there is no `{}` statement", word),
                             "code runs once for each element; choose with `condition ? a : b`");
        } else if (peek(1).kind == Token::Kind::Name && sees("=", 2)) {
            throw InputError(here(), fmt::format("`{}` does not declare a name", word),
                             fmt::format("write `let {} = ...`", peek(1).text));
        }
    }

    void parseDeclarationHead(Statement& statement) {
        const bool isFunction = take().text == "fn";
        statement.location = here();
        statement.name = expectName();
        statement.kind = isFunction ? Statement::Kind::Function : Statement::Kind::Let;
        if (isFunction) {
            parseParameters(statement.parameters);
        }
        expect("=");
    }

    void parseParameters(std::vector<std::string>& parameters) {
        expect("(");
        while (!skip(")")) {
            if (containsName(parameters, peek().text)) {
                throw InputError(here(), fmt::format("two parameters are named `{}`", peek().text));
            }
            parameters.push_back(expectName());
            if (!sees(")")) {
                expect(",");
            }
        }
    }

    void parseAssignmentHead(Statement& statement) {
        statement.kind = Statement::Kind::Assign;
        statement.name = expectName();
        if (skip(".")) {
            statement.swizzle = expectName();
        }
        const std::string& symbol = take().text;
        statement.update = symbol.substr(0, symbol.find('='));
    }

    void expectStatementEnd() const {
        if (seesStatementEnd()) {
            return;
        }
        std::string hint;
        if (sees(",")) {
            hint = "decimals take a point, as in 0.5, and a vector is written `vec2(a, b)`";
        } else if (seesAssignmentOperator(0)) {
            hint = "only an attribute or a `let` name can be written; `==` compares";
        }
        failExpecting("an operator or the statement's end", hint);
    }

    Expr parseExpression() {
        increaseDepth();
        Expr result = parseChain(0);
        const Location location = here();
        if (skip("?")) {
            result = exprAround(Expr::Kind::Choice, location, "", std::move(result));
            result.operands.push_back(parseExpression());
            expect(":");
            result.operands.push_back(parseExpression());
        }
        --depth_;
        return result;
    }

    /// Parses operands that are joined by the operators of one level.
    Expr parseChain(std::size_t level) {
        if (level == expressionOperatorLevels.size()) {
            return parsePrefixed();
        }
        const Location start = here();
        Expr first = parseChain(level + 1);
        if (!seesOperatorOfLevel(level)) {
            return first;
        }

        Expr chain = exprAround(Expr::Kind::Chain, start, "", std::move(first));
        while (seesOperatorOfLevel(level)) {
            const Location location = here();
            const std::string& symbol = take().text;
            Expr operand = parseChain(level + 1);
            chain.operands.push_back(exprAround(Expr::Kind::Operator, location, symbol, std::move(operand)));
        }
        return chain;
    }

    /// Where a line ends and a value is still due, the value is on the next line, unless that starts a new statement.
    void skipLineEndsBeforeValue() {
        while (peek().kind == Token::Kind::LineEnd) {
            const bool nextLineIsStatement = isDeclarationKeyword(peek(1)) || seesAssignmentOperator(2);
            if (nextLineIsStatement) {
                return;
            }
            ++next_;
        }
    }

    Expr parsePrefixed() {
        skipLineEndsBeforeValue();
        const bool hasPrefix = sees("-") || sees("+") || sees("!") || sees("~");
        if (!hasPrefix) {
            return parsePostfixed();
        }

        const Location location = here();
        const std::string& symbol = take().text;
        increaseDepth();
        Expr operand = parsePrefixed();
        --depth_;
        return exprAround(Expr::Kind::Prefix, location, symbol, std::move(operand));
    }

    Expr parsePostfixed() {
        const int outerDepth = depth_;
        Expr result = parsePrimary();
        while (sees(".") || sees("[")) {
            increaseDepth();
            const bool isMember = take().text == ".";
            const Location location = here();
            if (isMember) {
                result = exprAround(Expr::Kind::Member, location, expectName(), std::move(result));
            } else {
                result = exprAround(Expr::Kind::Index, location, "", std::move(result));
                result.operands.push_back(parseExpression());
                expect("]");
            }
        }
        depth_ = outerDepth;
        return result;
    }

    /// Parses expressions with commas between them, up to and including the closing bracket.
    std::vector<Expr> parseItems(std::string_view close) {
        std::vector<Expr> items;
        while (!skip(close)) {
            items.push_back(parseExpression());
            if (sees(",")) {
                ++next_;
            } else if (!sees(close)) {
                failExpecting(fmt::format("`,` or `{}`", close));
            }
        }
        return items;
    }

    Expr::Kind expectLeafKind() const {
        switch (peek().kind) {
            case Token::Kind::Int: return Expr::Kind::Int;
            case Token::Kind::Float: return Expr::Kind::Float;
            case Token::Kind::Text: return Expr::Kind::Text;
            case Token::Kind::Input: return Expr::Kind::Input;
            case Token::Kind::Node: return Expr::Kind::Node;
            case Token::Kind::Name: return Expr::Kind::Name;
            default: failExpecting("a value");
        }
    }

    Expr parsePrimary() {
        const Location location = here();
        if (skip("(")) {
            Expr inner = parseExpression();
            expect(")");
            return inner;
        }
        if (skip("[")) {
            return {.kind = Expr::Kind::List, .location = location, .operands = parseItems("]")};
        }

        const Expr::Kind kind = expectLeafKind();
        const Token& token = take();
        Expr result{kind, location, token.text, token.number};
        if (kind != Expr::Kind::Name) {
            return result;
        }
        if (skip("(")) {
            result.kind = Expr::Kind::Call;
            result.operands = parseItems(")");
        } else if (token.text == "true" || token.text == "false") {
            result.kind = Expr::Kind::Bool;
            result.number = static_cast<double>(token.text == "true");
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
    return ExpressionParser(snippet).parseAll(diagnostics);
}

}  // namespace kiln::graphs
