#include "recipe/scope.h"

#include <fmt/core.h>

#include "recipe/library.h"
#include "text/suggest.h"

namespace kiln::graphs::recipe {
namespace {

std::string hintForUnknownSymbol(const std::string& name, const std::vector<std::string>& knownNames) {
    const std::optional<std::size_t> builtin = findBuiltinIndex(name);
    if (!builtin) {
        return didYouMean(name, knownNames);
    }
    const std::string_view home = builtins()[*builtin].module;
    return fmt::format("it comes with `import \"{}\"`; after `as name`, write `name.{}`", home, name);
}

[[noreturn]] void failUnknownSymbol(const Syntax& name, const std::vector<std::string>& knownNames) {
    if (name.text == "setMesh") {
        throw InputError(name.location, "`setMesh` needs an engine's world, and a recipe has none",
                         "return the mesh from `main`");
    }
    std::string message = fmt::format("there is no `{}`", name.text);
    if (name.kind == Syntax::Kind::Member) {
        message += fmt::format(" in `{}`", name.parts[0].text);
    }
    throw InputError(name.location, message, hintForUnknownSymbol(name.text, knownNames));
}

const Symbol& resolvePlainName(const Syntax& name, const Scope& scope) {
    for (std::size_t depth = scope.blocks.size(); depth > 0; --depth) {
        const Symbols& block = scope.blocks[depth - 1];
        if (block.contains(name.text)) {
            return block.at(name.text);
        }
    }
    for (const Symbols* symbols : scope.outer) {
        if (symbols->contains(name.text)) {
            return symbols->at(name.text);
        }
    }

    std::vector<std::string> knownNames;
    for (const Symbols* symbols : scope.outer) {
        appendNames(knownNames, namesIn(*symbols));
    }
    for (const Symbols& block : scope.blocks) {
        appendNames(knownNames, namesIn(block));
    }
    failUnknownSymbol(name, knownNames);
}

}  // namespace

void defineSymbol(const Syntax& declaration, Symbol symbol, Symbols& symbols) {
    const std::string& name = declaration.text;
    if (const auto other = symbols.find(name); other != symbols.end()) {
        throw InputError(declaration.location, fmt::format("`{}` is defined twice", name),
                         fmt::format("the other is in line {}", other->second.value.location.line()));
    }
    symbol.value.location = declaration.location;
    symbols.emplace(name, std::move(symbol));
}

const Symbol* resolveSymbol(const Syntax& syntax, const Scope& scope) {
    if (syntax.kind == Syntax::Kind::Name) {
        return &resolvePlainName(syntax, scope);
    }
    if (syntax.kind != Syntax::Kind::Member || syntax.parts[0].kind != Syntax::Kind::Name) {
        return nullptr;
    }

    const Symbol& owner = resolvePlainName(syntax.parts[0], scope);
    if (!owner.members) {
        return nullptr;
    }
    if (!owner.members->contains(syntax.text)) {
        failUnknownSymbol(syntax, namesIn(*owner.members));
    }
    return &owner.members->at(syntax.text);
}

}  // namespace kiln::graphs::recipe
