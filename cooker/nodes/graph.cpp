// Calls have no function of their own: the planner puts the called graph's nodes in their place.
#include <fmt/core.h>

#include "nodes/node.h"

namespace kiln {
namespace {

using graphs::PortSpec;
using graphs::PortType;

std::vector<PortSpec> callPorts() {
    return {{"graph", PortType::Graph, "A path, or an asset name in the package."},
            PortSpec{"with", PortType::With, "Its inputs: literals, expressions or node values."}.optional(),
            port::real("start", "The graph runs at the caller's fps, on `time - start`.")
                .byDefault(0)
                .within(-1e6, 1e6)
                .in("seconds")
                .fixed()};
}

NodeType call() {
    return {{"graph.call", 1, "Runs another graph. Its outputs are `@node.output`, or `@node` if it has only one.",
             callPorts()}};
}

NodeType each() {
    std::vector<PortSpec> ports = callPorts();
    ports.push_back(port::integer("count", "How many times.").within(0, 100'000).fixed());
    return {{"graph.each", 1,
             "Runs another graph `count` times and merges each of its outputs. `with` and `start` can read `index` and "
             "`count`.",
             ports}};
}

NodeType switchNode() {
    return {.spec = {"graph.switch",
                     1,
                     "Passes on one of several values. Unless the choice changes with time, the others are not cooked.",
                     {port::values("in", holds::anything, "The values."),
                      port::integer("index", "A place in `in`, from 0, such as `$style == 'round' ? 0 : 1`.")
                          .byDefault(0)
                          .atLeast(0)}},
            .cook = [](const Ports& ports) -> Value {
                const auto& values = ports["in"].values;
                if (ports.count("index") >= values.size()) {
                    throw CookError(fmt::format("`index` is {}, which is out of range: it must be 0 to {}",
                                                ports.count("index"), values.size() - 1),
                                    "", "index");
                }
                return values[ports.count("index")];
            },
            .selector = "index"};
}

}  // namespace

std::vector<NodeType> graphNodes() { return {call(), each(), switchNode()}; }

}  // namespace kiln
