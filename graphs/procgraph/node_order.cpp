#include "procgraph/node_order.h"

namespace kiln::graphs {
namespace {

/// A depth-first search that gives each node its new index once all that the node reads has one.
class NodeSorter {
public:
    NodeSorter(const Graph& graph, Diagnostics& diagnostics)
        : graph_(&graph),
          diagnostics_(&diagnostics),
          states_(graph.nodes.size(), State::Unseen),
          newIndices_(graph.nodes.size()) {}

    /// Gives the new index for each old one. The search goes by name, so the order in the file does not matter.
    std::vector<std::size_t> findNewIndices() {
        for (const auto& [name, node] : graph_->nodeIndex) {
            if (states_[node] == State::Unseen) {
                searchFrom(node);
            }
        }
        return std::move(newIndices_);
    }

private:
    enum class State : std::uint8_t { Unseen, OnPath, Placed };

    struct Visit {
        std::size_t node;
        std::size_t nextEdge = 0;
    };

    void enter(std::size_t node) {
        states_[node] = State::OnPath;
        path_.push_back({node});
    }

    void place(std::size_t node) {
        states_[node] = State::Placed;
        newIndices_[node] = placedCount_;
        ++placedCount_;
    }

    void searchFrom(std::size_t root) {
        enter(root);
        while (!path_.empty()) {
            Visit& visit = path_.back();
            const std::vector<std::size_t>& upstream = graph_->nodes[visit.node].upstream;
            if (visit.nextEdge == upstream.size()) {
                place(visit.node);
                path_.pop_back();
                continue;
            }

            const std::size_t next = upstream[visit.nextEdge];
            ++visit.nextEdge;
            if (states_[next] == State::Unseen) {
                enter(next);
            } else if (states_[next] == State::OnPath) {
                reportCycleFrom(next);
            }
        }
    }

    void reportCycleFrom(std::size_t start) {
        // A report takes time in proportion to the path, and a large graph can have very many cycles.
        constexpr std::size_t mostErrors = 1000;
        if (diagnostics_->errorCount() >= mostErrors) {
            return;
        }

        std::size_t firstStep = 0;
        while (path_[firstStep].node != start) {
            ++firstStep;
        }
        std::string names;
        for (std::size_t step = firstStep; step < path_.size(); ++step) {
            names += graph_->nodes[path_[step].node].name + " -> ";
        }

        const Node& first = graph_->nodes[start];
        diagnostics_->add({.severity = Severity::Error,
                           .location = first.location,
                           .message = "nodes read each other in a cycle: " + names + first.name,
                           .suggestion = "remove one of these links",
                           .node = first.name});
    }

    const Graph* graph_;
    Diagnostics* diagnostics_;
    std::vector<State> states_;
    std::vector<std::size_t> newIndices_;
    std::size_t placedCount_ = 0;
    std::vector<Visit> path_;  ///< Recursion would overflow the stack, as a chain may be 100,000 nodes long.
};

}  // namespace

void orderNodes(Graph& graph, Diagnostics& diagnostics) {
    const std::vector<std::size_t> newIndices = NodeSorter(graph, diagnostics).findNewIndices();

    std::vector<Node> ordered(graph.nodes.size());
    for (auto& [name, index] : graph.nodeIndex) {
        Node& node = graph.nodes[index];
        for (std::size_t& upstream : node.upstream) {
            upstream = newIndices[upstream];
        }
        index = newIndices[index];
        ordered[index] = std::move(node);
    }
    graph.nodes = std::move(ordered);
}

}  // namespace kiln::graphs
