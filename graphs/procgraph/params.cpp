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
    if (expectKind(object, Json::Kind::Object, "parameters", diagnostics)) {
        for (const Json& member : object.items) {
            diagnostics.collect([&] {
                values[member.name] = readLiteral(member, expectInput(graph, member.name, member.nameLocation()));
            });
        }
    }
    return values;
}

void placedAt(const Location& location, Diagnostics& diagnostics, const std::function<void()>& step) {
    Diagnostics unplaced;
    unplaced.collect(step);
    for (const Diagnostic& problem : unplaced.all()) {
        diagnostics.error(location, problem.message, problem.suggestion);
    }
}

bool hasAllDefaults(const Graph& graph) { return std::ranges::none_of(graph.inputs, &PortSpec::required); }

}  // namespace kiln::graphs
