// What the names in a recipe stand for.
#pragma once

#include <map>
#include <memory>

#include "recipe/program.h"
#include "recipe/syntax.h"

namespace kiln::graphs::recipe {

struct Symbol;
using Symbols = std::map<std::string, Symbol>;
using SymbolsPtr = std::shared_ptr<const Symbols>;

/// A value, a built-in function, or a module.
struct Symbol {
    Code value;  ///< For a built-in function, this is an Op::Builtin without operands.
    bool isWritable = false;
    SymbolsPtr members;  ///< Set for a module.
};

/// The names that one function or global can see.
struct Scope {
    Program* program = nullptr;
    std::vector<const Symbols*> outer;  ///< The file's own names, and then the imported ones. The first match wins.
    std::vector<Symbols> blocks;        ///< The locals of each open block, outermost first.
};

/// Throws InputError if the declared name is taken.
void defineSymbol(const Syntax& declaration, Symbol symbol, Symbols& symbols);

/// Looks up a name, or a member of a module, and throws InputError if it is unknown. Any other syntax gives null.
const Symbol* resolveSymbol(const Syntax& syntax, const Scope& scope);

}  // namespace kiln::graphs::recipe
