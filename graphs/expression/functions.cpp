#include "expression/functions.h"

#include <algorithm>

namespace kiln::graphs {
namespace {

std::size_t countInParameters(std::string_view parameters, char mark) {
    return static_cast<std::size_t>(std::count(parameters.begin(), parameters.end(), mark));
}

std::vector<Function> joinFunctionTables() {
    std::vector<Function> functions;
    for (const auto table : {scalarFunctions(), vectorFunctions(), randomFunctions(), readingFunctions()}) {
        functions.insert(functions.end(), table.begin(), table.end());
    }
    return functions;
}

}  // namespace

Reals Call::floats(std::size_t index) const { return floatsOf(*tape, arguments[index]); }

Reals Call::floats(std::size_t index, std::size_t width) const { return floatsOf(*tape, arguments[index], width); }

Real Call::real(std::size_t index) const { return floatOf(*tape, arguments[index]); }

Reg Call::integer(std::size_t index) const { return intOf(*tape, arguments[index]); }

std::size_t Function::fewestArguments() const {
    std::size_t named = countInParameters(parameters, ',') + 1;
    if (parameters.ends_with("...")) {
        --named;
    }
    return named - countInParameters(parameters, '?');
}

std::size_t Function::mostArguments() const {
    if (parameters.ends_with("...")) {
        return SIZE_MAX;
    }
    return countInParameters(parameters, ',') + 1;
}

const std::vector<Function>& builtinFunctions() {
    static const std::vector<Function> all = joinFunctionTables();
    return all;
}

const Function* findBuiltinFunction(std::string_view name) {
    for (const Function& function : builtinFunctions()) {
        if (function.name == name) {
            return &function;
        }
    }
    return nullptr;
}

}  // namespace kiln::graphs
