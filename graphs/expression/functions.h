// The built-in functions of the expression language.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "expression/operand.h"

namespace kiln::graphs {

/// The arguments of a call to a built-in function. None is Unknown.
struct Call {
    TapeBuilder* tape;
    std::vector<Operand> arguments;

    /// Whether the optional argument at `index` is given.
    bool has(std::size_t index) const { return index < arguments.size(); }

    /// These convert the argument at `index`, and throw TypeError if it does not suit.
    Reals floats(std::size_t index) const;
    Reals floats(std::size_t index, std::size_t width) const;
    Real real(std::size_t index) const;
    Reg integer(std::size_t index) const;
};

/// One row defines a built-in function: its name, its documentation and its lowering.
struct Function {
    std::string_view name;
    std::string_view parameters;  ///< As in `p, octaves, seed?`. A `?` marks an optional one, and `...` any more.
    std::string_view doc;
    Operand (*lower)(const Call&);

    std::size_t fewestArguments() const;
    std::size_t mostArguments() const;
};

const std::vector<Function>& builtinFunctions();
/// Null if there is no such function.
const Function* findBuiltinFunction(std::string_view name);

/// The four tables that make up `builtinFunctions`.
std::span<const Function> scalarFunctions();
std::span<const Function> vectorFunctions();
std::span<const Function> randomFunctions();
std::span<const Function> readingFunctions();

}  // namespace kiln::graphs
