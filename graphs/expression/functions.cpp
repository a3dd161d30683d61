#include "expression/functions.h"

#include <algorithm>

namespace kiln::graphs {

std::size_t Function::fewestArguments() const {
    const auto listed = std::ranges::count(parameters, ',') + (parameters.ends_with("...") ? 0 : 1);
    return static_cast<std::size_t>(listed - std::ranges::count(parameters, '?'));
}

std::size_t Function::mostArguments() const {
    return parameters.ends_with("...") ? SIZE_MAX : static_cast<std::size_t>(std::ranges::count(parameters, ',') + 1);
}

const std::vector<Function>& builtinFunctions() {
    static const std::vector<Function> all = [] {
        std::vector<Function> functions;
        for (const auto group : {scalarFunctions(), vectorFunctions(), randomFunctions(), readingFunctions()}) {
            functions.insert(functions.end(), group.begin(), group.end());
        }
        return functions;
    }();
    return all;
}

}  // namespace kiln::graphs
