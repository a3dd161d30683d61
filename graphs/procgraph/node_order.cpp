#include "procgraph/node_order.h"

#include <algorithm>

namespace kiln::graphs {
namespace {

struct Visit {
    std::size_t node;
    std::size_t nextEdge = 0;
};

void reportCycle(const Graph& graph, std::span<const Visit> cycle, Diagnostics& diagnostics) {
    const Node& first = graph.nodes[cycle.front().node];
    std::string names;
    for (const Visit& visit : cycle) {
        names += graph.nodes[visit.node].name + " -> ";
    }
    diagnostics.add({Severity::Error, first.location, "nodes read each other in a cycle: " + names + first.name,
                     "remove one of these links", first.name});
}

}  // namespace

void orderNodes(Graph& graph, Diagnostics& diagnostics) {
    constexpr std::size_t unseen = SIZE_MAX;
    constexpr std::size_t open = SIZE_MAX - 1;
    std::vector<std::size_t> place(graph.nodes.size(), unseen);
    std::size_t placed = 0;
    std::vector<Visit> path;  // Not the call stack: a chain may be 100,000 nodes long.
    for (const auto& [name, root] : graph.nodeIndex) {
        if (place[root] == unseen) {
            path.push_back({root});
        }
        while (!path.empty()) {
            Visit& visit = path.back();
            place[visit.node] = open;
            const auto& upstream = graph.nodes[visit.node].upstream;
            if (visit.nextEdge == upstream.size()) {
                place[visit.node] = placed++;
                path.pop_back();
            } else if (const std::size_t next = upstream[visit.nextEdge++]; place[next] == unseen) {
                path.push_back({next});
            } else if (place[next] == open && diagnostics.errorCount() < 1000) {
                reportCycle(graph, {std::ranges::find(path, next, &Visit::node), path.end()}, diagnostics);
            }
        }
    }
    std::vector<Node> ordered(graph.nodes.size());
    for (auto& [name, index] : graph.nodeIndex) {
        Node& node = ordered[place[index]] = std::move(graph.nodes[index]);
        std::ranges::transform(node.upstream, node.upstream.begin(), [&](std::size_t old) { return place[old]; });
        index = place[index];
    }
    graph.nodes = std::move(ordered);
}

}  // namespace kiln::graphs
