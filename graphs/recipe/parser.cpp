#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "expression/token_reader.h"
#include "recipe/syntax.h"

namespace kiln::graphs::recipe {
namespace {

using Kind = Syntax::Kind;

/// From loosest to tightest. `not` has a level to itself.
const std::array<std::vector<std::string_view>, 7> operatorLevels{
    {{"or"}, {"and"}, {}, {"==", "!="}, {"<", ">", "<=", ">="}, {"+", "-"}, {"*", "/", "%"}}};

void refuseForeignToken(const Token& token, const Location& location) {
    static const std::map<std::string, std::string> words{{"&&", "and"}, {"||", "or"}, {"!", "not"}};
    if (token.kind == Token::Kind::Symbol && words.contains(token.text)) {
        throw InputError(location, fmt::format("a recipe has no `{}`", token.text),
                         fmt::format("write `{}`", words.at(token.text)));
    }
    if (token.kind == Token::Kind::Input || token.kind == Token::Kind::Node) {
        throw InputError(location, "a recipe has no `$` or `@`", "its inputs are the parameters of `main`");
    }
}

class Parser {
public:
    explicit Parser(const SourcePtr& source) : tokens_(source, refuseForeignToken, UINT32_MAX) {}

    ParsedFile file() {
        ParsedFile parsed{{}, tokens_.spelling()};
        while (tokens_.peek().kind != Token::Kind::End) {
            if (!tokens_.skip(";")) {
                parsed.declarations.push_back(tokens_.sees("import") ? import()
                                              : tokens_.sees("fn")   ? function()
                                                                     : global());
            }
        }
        return parsed;
    }

private:
    Location here() const { return tokens_.at(tokens_.peek()); }
    static InputError tooDeep(const Location& location) {
        return {location, "this is nested too deeply: the limit is 200", "give its parts names of their own"};
    }

    static Syntax make(Kind kind, const Location& location, std::string text, std::vector<Syntax> parts = {}) {
        Syntax made{kind, location, std::move(text), std::move(parts)};
        std::ranges::for_each(made.parts,
                              [&](const Syntax& part) { made.height = std::max(made.height, part.height + 1); });
        if (made.height > deepestNesting) {
            throw tooDeep(location);
        }
        return made;
    }
    template <class... Parts>
    static std::vector<Syntax> all(Parts&&... parts) {
        std::vector<Syntax> list;
        (list.push_back(std::forward<Parts>(parts)), ...);
        return list;
    }
    template <class Read>
    Syntax nested(const Read& read) {
        if (++depth_ > deepestNesting) {
            throw tooDeep(here());
        }
        Syntax result = read();
        --depth_;
        return result;
    }
    /// Up to and including the closing bracket.
    template <class Read>
    std::vector<Syntax> list(const char* close, const Read& read, std::vector<Syntax> items = {}) {
        while (!tokens_.skip(close)) {
            items.push_back(read());
            if (!tokens_.sees(close) && !tokens_.skip(",")) {
                tokens_.failExpecting(fmt::format("`,` or `{}`", close), "");
            }
        }
        return items;
    }
    std::vector<Syntax> expressions(const char* close, std::vector<Syntax> items = {}) {
        return list(close, [&] { return expression(); }, std::move(items));
    }
    Syntax name(Kind kind = Kind::Name) {
        const Location location = here();
        return make(kind, location, tokens_.name().text);
    }
    static Syntax with(const Syntax& head, std::vector<Syntax> parts) {
        return make(head.kind, head.location, head.text, std::move(parts));
    }

    Syntax import() {
        tokens_.take();
        if (tokens_.peek().kind != Token::Kind::Text) {
            tokens_.failExpecting("a path in quotes", R"(as in import "core:procedural_geom")");
        }
        const Location location = here();
        const std::string path = tokens_.take().text;
        return make(Kind::Import, location, path, all(tokens_.skip("as") ? name() : Syntax()));
    }

    Syntax function() {
        tokens_.take();
        const Syntax head = name(Kind::Function);
        tokens_.expect("(");
        std::vector<Syntax> parts = list(")", [&] {
            const Syntax parameter = name(Kind::Var);
            tokens_.expect(":", "a parameter is written as `width : f32`");
            Syntax written = type();
            return with(parameter, all(std::move(written), tokens_.skip("=") ? expression() : Syntax()));
        });
        parts.push_back(tokens_.skip(":") ? type() : Syntax());
        parts.push_back(block());
        return with(head, std::move(parts));
    }

    bool seesVariable() const { return tokens_.sees("var") || tokens_.sees("const") || tokens_.sees("comptime"); }

    Syntax global() {
        if (!seesVariable()) {
            tokens_.failExpecting("`import`, `fn`, `var`, `const` or `comptime`",
                                  tokens_.sees("struct") || tokens_.sees("enum") || tokens_.sees("extern")
                                      ? "recipes have no structs, enums or extern functions of their own"
                                      : "");
        }
        return variable();
    }

    Syntax variable() {
        const std::string word = tokens_.take().text;
        const Syntax head = name(word == "var" ? Kind::Var : word == "const" ? Kind::Const : Kind::Comptime);
        Syntax written = tokens_.skip(":") ? type() : Syntax();
        Syntax value = written && word == "var" && tokens_.sees(";") ? Syntax() : (tokens_.expect("="), expression());
        tokens_.expect(";");
        return with(head, all(std::move(written), std::move(value)));
    }

    Syntax type() {
        return nested([&] {
            const Location location = here();
            if (tokens_.skip("*")) {
                tokens_.skip("const");
                return make(Kind::Prefix, location, "*", all(type()));
            }
            if (tokens_.skip("[")) {
                std::ranges::for_each(std::array{"]", "const", "u8"}, [&](const char* word) {
                    tokens_.expect(word, "recipes have no arrays; `[]const u8` is a string");
                });
                return make(Kind::Name, location, "string");
            }
            if (tokens_.skip("fn")) {
                tokens_.expect("(");
                std::vector<Syntax> parts = list(")", [&] {
                    Syntax first = type();
                    return tokens_.skip(":") ? type() : first;
                });
                parts.push_back(tokens_.skip(":") ? type() : Syntax());
                return make(Kind::FunctionType, location, "", std::move(parts));
            }
            Syntax first = name();
            return tokens_.skip(".") ? with(name(Kind::Member), all(std::move(first))) : first;
        });
    }

    Syntax block() {
        const Location location = here();
        tokens_.expect("{");
        std::vector<Syntax> statements;
        while (!tokens_.skip("}")) {
            if (tokens_.peek().kind == Token::Kind::End) {
                throw InputError(location, "this `{` is never closed");
            }
            if (!tokens_.skip(";")) {
                statements.push_back(nested([&] { return statement(); }));
            }
        }
        return make(Kind::Block, location, "", std::move(statements));
    }

    Syntax statement() {
        const Location location = here();
        if (seesVariable() || tokens_.sees("{")) {
            return seesVariable() ? variable() : block();
        }
        if (const bool isIf = tokens_.skip("if"); isIf || tokens_.skip("while")) {
            std::vector<Syntax> parts = all(expression());
            parts.push_back(block());
            if (isIf && tokens_.skip("else")) {
                parts.push_back(tokens_.sees("if") ? nested([&] { return statement(); }) : block());
            }
            return make(isIf ? Kind::If : Kind::While, location, "", std::move(parts));
        }
        if (tokens_.skip("for")) {
            const std::string hint = "a loop is written as `for i in 0..count { }`";
            const std::string counter = tokens_.name(hint).text;
            tokens_.expect("in", hint);
            std::vector<Syntax> parts = all(expression());
            tokens_.expect("..", hint);
            parts.push_back(expression());
            parts.push_back(block());
            return make(Kind::For, location, counter, std::move(parts));
        }
        Syntax simple = tokens_.skip("return")
                            ? make(Kind::Return, location, "", all(tokens_.sees(";") ? Syntax() : expression()))
                        : tokens_.skip("break")    ? make(Kind::Break, location, "")
                        : tokens_.skip("continue") ? make(Kind::Continue, location, "")
                                                   : assignment();
        tokens_.expect(";");
        return simple;
    }

    Syntax assignment() {
        Syntax target = expression();
        const Location location = here();
        for (const std::string_view sign : {"=", "+=", "-=", "*=", "/=", "%="}) {
            if (tokens_.skip(sign)) {
                return make(Kind::Assign, location, std::string(sign.substr(0, sign.size() - 1)),
                            all(std::move(target), expression()));
            }
        }
        return target;
    }

    Syntax expression() {
        return nested([&] {
            Syntax condition = binary(0);
            const Location location = here();
            if (!tokens_.skip("?")) {
                return condition;
            }
            Syntax then = expression();
            tokens_.expect(":");
            return make(Kind::Choice, location, "", all(std::move(condition), std::move(then), expression()));
        });
    }

    Syntax binary(std::size_t level) {
        if (level == operatorLevels.size()) {
            Syntax value = prefix();
            for (Location location = here(); tokens_.skip("as"); location = here()) {
                value = make(Kind::Cast, location, "", all(std::move(value), name()));
            }
            return value;
        }
        if (const Location location = here(); operatorLevels[level].empty() && tokens_.skip("not")) {
            return make(Kind::Prefix, location, "not", all(nested([&] { return binary(level); })));
        }
        Syntax left = binary(level + 1);
        while (std::ranges::any_of(operatorLevels[level], [&](std::string_view sign) { return tokens_.sees(sign); })) {
            const Token& sign = tokens_.take();
            left = make(Kind::Binary, tokens_.at(sign), sign.text, all(std::move(left), binary(level + 1)));
        }
        return left;
    }

    Syntax prefix() {
        if (tokens_.sees("-") || tokens_.sees("&")) {
            const Token& sign = tokens_.take();
            return make(Kind::Prefix, tokens_.at(sign), sign.text, all(nested([&] { return prefix(); })));
        }
        Syntax value = primary();
        for (Location location = here();; location = here()) {
            const bool namesVector = (value.kind == Kind::Name || value.kind == Kind::Member) &&
                                     (value.text == "Vec2" || value.text == "Vec3");
            if (tokens_.skip(".")) {
                value = with(tokens_.skipFirstOf("*") ? make(Kind::Member, location, "*") : name(Kind::Member),
                             all(std::move(value)));
            } else if (tokens_.skip("[")) {
                value = make(Kind::Index, location, "", all(std::move(value), expression()));
                tokens_.expect("]");
            } else if (tokens_.skip("(")) {
                location = value.location;
                value = make(Kind::Call, location, "", expressions(")", all(std::move(value))));
            } else if (namesVector && tokens_.skip("{")) {
                value = make(Kind::Vector, value.location, value.text, expressions("}"));
            } else {
                return value;
            }
        }
    }

    Syntax primary() {
        const Location location = here();
        if (tokens_.skip("(")) {
            Syntax inner = expression();
            tokens_.expect(")");
            return inner;
        }
        if (const bool isList = tokens_.skip("["); isList || tokens_.skip("{")) {
            return make(isList ? Kind::List : Kind::Vector, location, "", expressions(isList ? "]" : "}"));
        }
        static const std::map<Token::Kind, Kind> leaves{{Token::Kind::Int, Kind::Int},
                                                        {Token::Kind::Float, Kind::Float},
                                                        {Token::Kind::Text, Kind::Text},
                                                        {Token::Kind::Name, Kind::Name}};
        if (!leaves.contains(tokens_.peek().kind)) {
            tokens_.failExpecting("a value", "");
        }
        const Token& token = tokens_.take();
        return {leaves.at(token.kind), location, token.text, {}, token.number};
    }

    TokenReader tokens_;
    int depth_ = 0;
};

}  // namespace

ParsedFile parse(const SourcePtr& source) { return Parser(source).file(); }

}  // namespace kiln::graphs::recipe
