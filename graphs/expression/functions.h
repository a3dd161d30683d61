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

    std::vector<Real> floats(std::size_t index) const { return floatsOf(*tape, arguments[index]); }
    std::vector<Real> floats(std::size_t index, std::size_t width) const {
        return floatsOf(*tape, arguments[index], width);
    }
    Real real(std::size_t index) const { return floats(index, 1)[0]; }
    Operand each(Real (*formula)(const Real*)) const { return componentwise(*tape, arguments, formula); }
};

/// One row defines a built-in function: its name, its documentation and its lowering.
struct Function {
    std::string_view name;
    std::string_view parameters;  ///< `p, octaves, seed?`: a `?` marks an optional one, and `...` any number more.
    std::string_view doc;
    Operand (*lower)(const Call&);

    std::size_t fewestArguments() const;
    std::size_t mostArguments() const;
};

const std::vector<Function>& builtinFunctions();

std::span<const Function> scalarFunctions();
std::span<const Function> vectorFunctions();
std::span<const Function> randomFunctions();
std::span<const Function> readingFunctions();

Real mix(Real from, Real to, Real share);

}  // namespace kiln::graphs
