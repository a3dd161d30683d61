#include "procgraph/params.h"

#include <fmt/core.h>

#include <algorithm>

#include "text/suggest.h"

namespace kiln::graphs {

const PortSpec& expectInput(const Graph& graph, const std::string& name, const Location& location) {
    const PortSpec* input = graph.input(name);
    if (input == nullptr) {
        throw InputError(location, fmt::format("`{}` has no input `{}`", graph.asset.name, name),
                         suggestFrom(name, namesIn(graph.inputs), "inputs"));
    }
    if (input->type == PortType::Value) {
        throw InputError(location, fmt::format("input `{}` takes {}", name, input->typeName()),
                         "only `graph.call` can give it one");
    }
    return *input;
}

Literals readParams(const Json& object, const Graph& graph, Diagnostics& diagnostics) {
    Literals values;
    if (!expectKind(object, Json::Kind::Object, "parameters", diagnostics)) {
        return values;
    }
    for (const Json& member : object.items) {
        diagnostics.collect([&] {
            const PortSpec& input = expectInput(graph, member.name, member.nameLocation());
            values[member.name] = readLiteral(member, input);
        });
    }
    return values;
}

void reportAtLocation(const InputError& failure, const Location& location, Diagnostics& diagnostics) {
    for (const Diagnostic& problem : failure.diagnostics().all()) {
        diagnostics.error(location, problem.message, problem.suggestion);
    }
}

bool hasAllDefaults(const Graph& graph) {
    const auto isRequired = [](const PortSpec& input) { return input.required; };
    return std::none_of(graph.inputs.begin(), graph.inputs.end(), isRequired);
}

}  // namespace kiln::graphs
