// Parses a recipe by recursive descent.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "expression/token_reader.h"
#include "recipe/syntax.h"

namespace kiln::graphs::recipe {
namespace {

/// The binary operators, from loosest to tightest. The empty level is that of the prefix `not`.
const std::array<std::vector<std::string_view>, 7> recipeOperatorLevels{{
    {"or"},
    {"and"},
    {},
    {"==", "!="},
    {"<", ">", "<=", ">="},
    {"+", "-"},
    {"*", "/", "%"},
}};

/// The word that recipes have for one of C's logical operators. Empty for any other symbol.
std::string_view wordForLogicalSymbol(std::string_view symbol) {
    if (symbol == "&&") {
        return "and";
    }
    if (symbol == "||") {
        return "or";
    }
    if (symbol == "!") {
        return "not";
    }
    return "";
}

void checkRecipeToken(const Token& token, const Location& location) {
    const std::string_view word = wordForLogicalSymbol(token.text);
    if (token.kind == Token::Kind::Symbol && !word.empty()) {
        throw InputError(location, fmt::format("a recipe has no `{}`", token.text), fmt::format("write `{}`", word));
    }
    if (token.kind == Token::Kind::Input || token.kind == Token::Kind::Node) {
        throw InputError(location, "a recipe has no `$` or `@`", "its inputs are the parameters of `main`");
    }
}

[[noreturn]] void failNestedTooDeeply(const Location& location) {
    throw InputError(location, "this is nested too deeply: the limit is 200", "give its parts names of their own");
}

/// Throws InputError if the tree becomes too high.
Syntax makeSyntax(Syntax::Kind kind, const Location& location, std::string text, std::vector<Syntax> parts = {}) {
    Syntax syntax{kind, location, std::move(text), std::move(parts)};
    for (const Syntax& part : syntax.parts) {
        syntax.height = std::max(syntax.height, part.height + 1);
    }
    if (syntax.height > deepestNesting) {
        failNestedTooDeeply(location);
    }
    return syntax;
}

/// These two move their arguments into the list. A braced list would copy each whole tree.
std::vector<Syntax> syntaxList(Syntax&& first) {
    std::vector<Syntax> list;
    list.push_back(std::move(first));
    return list;
}

std::vector<Syntax> syntaxList(Syntax&& first, Syntax&& second) {
    std::vector<Syntax> list = syntaxList(std::move(first));
    list.push_back(std::move(second));
    return list;
}

bool namesVectorType(const Syntax& syntax) {
    const bool isName = syntax.kind == Syntax::Kind::Name || syntax.kind == Syntax::Kind::Member;
    return isName && (syntax.text == "Vec2" || syntax.text == "Vec3");
}

class RecipeParser {
public:
    explicit RecipeParser(const SourcePtr& source) : tokens_(source, checkRecipeToken, /*largestInt=*/UINT32_MAX) {}

    ParsedFile parseFile() {
        ParsedFile file{.spelling = tokens_.spelling()};
        while (!tokens_.sees(Token::Kind::End)) {
            if (!tokens_.skip(";")) {
                file.declarations.push_back(parseDeclaration());
            }
        }
        return file;
    }

private:
    void increaseDepth() {
        ++depth_;
        if (depth_ > deepestNesting) {
            failNestedTooDeeply(tokens_.here());
        }
    }

    /// Follows an item of a list. A comma may be left out only before the closing bracket.
    void expectCommaOrClose(const char* close) {
        if (tokens_.sees(",")) {
            tokens_.take();
        } else if (!tokens_.sees(close)) {
            tokens_.failExpecting(fmt::format("`,` or `{}`", close));
        }
    }

    /// Appends expressions to `items`, up to and including the closing bracket.
    std::vector<Syntax> parseExpressionList(const char* close, std::vector<Syntax> items = {}) {
        while (!tokens_.skip(close)) {
            items.push_back(parseExpression());
            expectCommaOrClose(close);
        }
        return items;
    }

    /// A node that has the text and the location of a name.
    Syntax makeNamed(Syntax::Kind kind, const Token& name, std::vector<Syntax> parts) const {
        return makeSyntax(kind, tokens_.locationOf(name), name.text, std::move(parts));
    }

    Syntax parseName() { return makeNamed(Syntax::Kind::Name, tokens_.expectName(), {}); }

    bool seesVariable() const { return tokens_.sees("var") || tokens_.sees("const") || tokens_.sees("comptime"); }

    Syntax parseDeclaration() {
        if (tokens_.skip("import")) {
            return parseImport();
        }
        if (tokens_.skip("fn")) {
            return parseFunction();
        }
        if (seesVariable()) {
            return parseVariable();
        }

        std::string hint;
        if (tokens_.sees("struct") || tokens_.sees("enum") || tokens_.sees("extern")) {
            hint = "recipes have no structs, enums or extern functions of their own";
        }
        tokens_.failExpecting("`import`, `fn`, `var`, `const` or `comptime`", hint);
    }

    Syntax parseImport() {
        if (!tokens_.sees(Token::Kind::Text)) {
            tokens_.failExpecting("a path in quotes", R"(as in import "core:procedural_geom")");
        }
        const Token& path = tokens_.take();
        Syntax alias;
        if (tokens_.skip("as")) {
            alias = parseName();
        }
        return makeNamed(Syntax::Kind::Import, path, syntaxList(std::move(alias)));
    }

    Syntax parseParameter() {
        const Token& name = tokens_.expectName();
        tokens_.expect(":", "a parameter is written as `width : f32`");
        Syntax type = parseType();
        Syntax defaultValue;
        if (tokens_.skip("=")) {
            defaultValue = parseExpression();
        }
        return makeNamed(Syntax::Kind::Var, name, syntaxList(std::move(type), std::move(defaultValue)));
    }

    Syntax parseFunction() {
        const Token& name = tokens_.expectName();
        std::vector<Syntax> parts;
        tokens_.expect("(");
        while (!tokens_.skip(")")) {
            parts.push_back(parseParameter());
            expectCommaOrClose(")");
        }
        parts.push_back(parseOptionalType());
        parts.push_back(parseBlock());
        return makeNamed(Syntax::Kind::Function, name, std::move(parts));
    }

    Syntax::Kind parseVariableKeyword() {
        const std::string& keyword = tokens_.take().text;
        if (keyword == "var") {
            return Syntax::Kind::Var;
        }
        return keyword == "const" ? Syntax::Kind::Const : Syntax::Kind::Comptime;
    }

    Syntax parseVariable() {
        const Syntax::Kind kind = parseVariableKeyword();
        const Token& name = tokens_.expectName();
        Syntax type = parseOptionalType();

        // Only a `var` with a type may leave out its value.
        const bool leavesOutValue = kind == Syntax::Kind::Var && type.isPresent() && tokens_.sees(";");
        Syntax value;
        if (!leavesOutValue) {
            tokens_.expect("=");
            value = parseExpression();
        }
        tokens_.expect(";");
        return makeNamed(kind, name, syntaxList(std::move(type), std::move(value)));
    }

    /// Parses `: type`, if it is there.
    Syntax parseOptionalType() {
        if (tokens_.skip(":")) {
            return parseType();
        }
        return {};
    }

    Syntax parseType() {
        increaseDepth();
        const Location location = tokens_.here();
        Syntax type;
        if (tokens_.skip("*")) {
            tokens_.skip("const");
            type = makeSyntax(Syntax::Kind::Prefix, location, "*", syntaxList(parseType()));
        } else if (tokens_.skip("[")) {
            for (const char* word : {"]", "const", "u8"}) {
                tokens_.expect(word, "recipes have no arrays; `[]const u8` is a string");
            }
            type = makeSyntax(Syntax::Kind::Name, location, "string");
        } else if (tokens_.skip("fn")) {
            type = parseFunctionType(location);
        } else {
            type = parseName();
            if (tokens_.skip(".")) {
                type = parseMemberOf(std::move(type));
            }
        }
        --depth_;
        return type;
    }

    Syntax parseFunctionType(const Location& location) {
        std::vector<Syntax> parts;
        tokens_.expect("(");
        while (!tokens_.skip(")")) {
            // If a colon follows, what looked like the type was the parameter's name.
            Syntax parameter = parseType();
            if (tokens_.skip(":")) {
                parameter = parseType();
            }
            parts.push_back(std::move(parameter));
            expectCommaOrClose(")");
        }
        parts.push_back(parseOptionalType());
        return makeSyntax(Syntax::Kind::FunctionType, location, "", std::move(parts));
    }

    /// Parses the name after a dot.
    Syntax parseMemberOf(Syntax owner) {
        const Token& name = tokens_.expectName();
        return makeNamed(Syntax::Kind::Member, name, syntaxList(std::move(owner)));
    }

    Syntax parseBlock() {
        const Location location = tokens_.here();
        tokens_.expect("{");
        std::vector<Syntax> statements;
        while (!tokens_.skip("}")) {
            if (tokens_.sees(Token::Kind::End)) {
                throw InputError(location, "this `{` is never closed");
            }
            if (!tokens_.skip(";")) {
                statements.push_back(parseNestedStatement());
            }
        }
        return makeSyntax(Syntax::Kind::Block, location, "", std::move(statements));
    }

    Syntax parseNestedStatement() {
        increaseDepth();
        Syntax statement = parseStatement();
        --depth_;
        return statement;
    }

    Syntax parseStatement() {
        if (seesVariable()) {
            return parseVariable();
        }
        if (tokens_.sees("{")) {
            return parseBlock();
        }

        const Location location = tokens_.here();
        if (tokens_.skip("if")) {
            return parseIf(location);
        }
        if (tokens_.skip("while")) {
            return parseWhile(location);
        }
        if (tokens_.skip("for")) {
            return parseFor(location);
        }
        Syntax statement = parseSimpleStatement();
        tokens_.expect(";");
        return statement;
    }

    Syntax parseIf(const Location& location) {
        std::vector<Syntax> parts;
        parts.push_back(parseExpression());
        parts.push_back(parseBlock());
        if (tokens_.skip("else")) {
            if (tokens_.sees("if")) {
                parts.push_back(parseNestedStatement());
            } else {
                parts.push_back(parseBlock());
            }
        }
        return makeSyntax(Syntax::Kind::If, location, "", std::move(parts));
    }

    Syntax parseWhile(const Location& location) {
        std::vector<Syntax> parts;
        parts.push_back(parseExpression());
        parts.push_back(parseBlock());
        return makeSyntax(Syntax::Kind::While, location, "", std::move(parts));
    }

    Syntax parseFor(const Location& location) {
        const std::string hint = "a loop is written as `for i in 0..count { }`";
        const Token& counter = tokens_.expectName(hint);
        tokens_.expect("in", hint);

        std::vector<Syntax> parts;
        parts.push_back(parseExpression());
        tokens_.expect("..", hint);
        parts.push_back(parseExpression());
        parts.push_back(parseBlock());
        return makeSyntax(Syntax::Kind::For, location, counter.text, std::move(parts));
    }

    /// Parses a statement that ends with a semicolon, and stops before that.
    Syntax parseSimpleStatement() {
        const Location location = tokens_.here();
        if (tokens_.skip("return")) {
            Syntax value;
            if (!tokens_.sees(";")) {
                value = parseExpression();
            }
            return makeSyntax(Syntax::Kind::Return, location, "", syntaxList(std::move(value)));
        }
        if (tokens_.skip("break")) {
            return makeSyntax(Syntax::Kind::Break, location, "");
        }
        if (tokens_.skip("continue")) {
            return makeSyntax(Syntax::Kind::Continue, location, "");
        }
        return parseAssignmentOrExpression();
    }

    Syntax parseAssignmentOrExpression() {
        Syntax target = parseExpression();
        const Location location = tokens_.here();
        for (const std::string update : {"", "+", "-", "*", "/", "%"}) {
            if (tokens_.skip(update + "=")) {
                Syntax value = parseExpression();
                return makeSyntax(Syntax::Kind::Assign, location, update,
                                  syntaxList(std::move(target), std::move(value)));
            }
        }
        return target;
    }

    Syntax parseExpression() {
        increaseDepth();
        Syntax expression = parseBinary(0);
        const Location location = tokens_.here();
        if (tokens_.skip("?")) {
            std::vector<Syntax> parts = syntaxList(std::move(expression));
            parts.push_back(parseExpression());
            tokens_.expect(":");
            parts.push_back(parseExpression());
            expression = makeSyntax(Syntax::Kind::Choice, location, "", std::move(parts));
        }
        --depth_;
        return expression;
    }

    bool seesOperatorOfLevel(std::size_t level) const {
        const std::vector<std::string_view>& signs = recipeOperatorLevels[level];
        return std::any_of(signs.begin(), signs.end(), [&](std::string_view sign) { return tokens_.sees(sign); });
    }

    Syntax parseBinary(std::size_t level) {
        if (level == recipeOperatorLevels.size()) {
            return parseCasts();
        }
        if (recipeOperatorLevels[level].empty() && tokens_.sees("not")) {
            return parseNot(level);
        }

        Syntax left = parseBinary(level + 1);
        while (seesOperatorOfLevel(level)) {
            const Token& sign = tokens_.take();
            Syntax right = parseBinary(level + 1);
            left = makeNamed(Syntax::Kind::Binary, sign, syntaxList(std::move(left), std::move(right)));
        }
        return left;
    }

    Syntax parseNot(std::size_t level) {
        const Token& word = tokens_.take();
        increaseDepth();
        Syntax operand = parseBinary(level);
        --depth_;
        return makeNamed(Syntax::Kind::Prefix, word, syntaxList(std::move(operand)));
    }

    Syntax parseCasts() {
        Syntax value = parsePrefixed();
        while (tokens_.sees("as")) {
            const Location location = tokens_.locationOf(tokens_.take());
            Syntax type = parseName();
            value = makeSyntax(Syntax::Kind::Cast, location, "", syntaxList(std::move(value), std::move(type)));
        }
        return value;
    }

    Syntax parsePrefixed() {
        if (!tokens_.sees("-") && !tokens_.sees("&")) {
            return parsePostfixed();
        }
        const Token& sign = tokens_.take();
        increaseDepth();
        Syntax operand = parsePrefixed();
        --depth_;
        return makeNamed(Syntax::Kind::Prefix, sign, syntaxList(std::move(operand)));
    }

    Syntax parsePostfixed() {
        Syntax value = parsePrimary();
        while (true) {
            const Location location = tokens_.here();
            if (tokens_.skip(".")) {
                value = parseAfterDot(std::move(value), location);
            } else if (tokens_.skip("[")) {
                value = parseIndexOf(std::move(value), location);
            } else if (tokens_.skip("(")) {
                value = parseCallOf(std::move(value));
            } else if (namesVectorType(value) && tokens_.sees("{")) {
                tokens_.take();
                value = makeSyntax(Syntax::Kind::Vector, value.location, value.text, parseExpressionList("}"));
            } else {
                return value;
            }
        }
    }

    Syntax parseAfterDot(Syntax owner, const Location& dot) {
        if (tokens_.skipFrontOfSymbol("*")) {
            return makeSyntax(Syntax::Kind::Member, dot, "*", syntaxList(std::move(owner)));
        }
        return parseMemberOf(std::move(owner));
    }

    Syntax parseIndexOf(Syntax owner, const Location& bracket) {
        std::vector<Syntax> parts = syntaxList(std::move(owner));
        parts.push_back(parseExpression());
        Syntax indexed = makeSyntax(Syntax::Kind::Index, bracket, "", std::move(parts));
        tokens_.expect("]");
        return indexed;
    }

    Syntax parseCallOf(Syntax function) {
        const Location location = function.location;
        std::vector<Syntax> parts = parseExpressionList(")", syntaxList(std::move(function)));
        return makeSyntax(Syntax::Kind::Call, location, "", std::move(parts));
    }

    Syntax::Kind expectLeafKind() const {
        switch (tokens_.peek().kind) {
            case Token::Kind::Int: return Syntax::Kind::Int;
            case Token::Kind::Float: return Syntax::Kind::Float;
            case Token::Kind::Text: return Syntax::Kind::Text;
            case Token::Kind::Name: return Syntax::Kind::Name;
            default: tokens_.failExpecting("a value");
        }
    }

    Syntax parsePrimary() {
        const Location location = tokens_.here();
        if (tokens_.skip("(")) {
            Syntax inner = parseExpression();
            tokens_.expect(")");
            return inner;
        }
        if (tokens_.skip("[")) {
            return makeSyntax(Syntax::Kind::List, location, "", parseExpressionList("]"));
        }
        if (tokens_.skip("{")) {
            return makeSyntax(Syntax::Kind::Vector, location, "", parseExpressionList("}"));
        }

        const Syntax::Kind kind = expectLeafKind();
        const Token& token = tokens_.take();
        return {.kind = kind, .location = location, .text = token.text, .number = token.number};
    }

    TokenReader tokens_;
    int depth_ = 0;
};

}  // namespace

ParsedFile parseRecipeFile(const SourcePtr& source) { return RecipeParser(source).parseFile(); }

}  // namespace kiln::graphs::recipe
