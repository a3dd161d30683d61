#pragma once

#include <map>

#include "recipe/program.h"

namespace kiln::graphs::recipe {

struct Symbol;
using Symbols = std::map<std::string, Symbol>;

/// What a name stands for: a value, a built-in function, or a module.
struct Symbol {
    Code value;  ///< Op::Builtin without operands for a built-in function.
    bool isWritable = false;
    std::shared_ptr<const Symbols> members;
};

/// The names that one function or global can see.
struct Scope {
    Program* program = nullptr;
    std::vector<const Symbols*> outer;  ///< The file's own, and then what it imports without a name.
    std::vector<Symbols> blocks;

    const Symbol* find(const std::string& name) const {
        for (std::size_t depth = blocks.size(); depth-- > 0;) {
            if (blocks[depth].contains(name)) {
                return &blocks[depth].at(name);
            }
        }
        for (const Symbols* symbols : outer) {
            if (symbols->contains(name)) {
                return &symbols->at(name);
            }
        }
        return nullptr;
    }
};

}  // namespace kiln::graphs::recipe
