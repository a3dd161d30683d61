#include "procgraph/resolve_source.h"

#include <fmt/core.h>

#include "text/suggest.h"

namespace kiln::graphs {
namespace {

void checkInputSource(const Source& source, const InputViews& inputs, Diagnostics& diagnostics) {
    const std::string fullName = source.written.substr(1);
    const auto input = inputs.find(fullName);
    if (input == inputs.end()) {
        diagnostics.error(source.location, fmt::format("there is no input `{}`", fullName),
                          suggestFrom(source.name(), namesIn(inputs), "inputs"));
        return;
    }

    const InputView::Kind kind = input->second.kind;
    if (kind != InputView::Kind::Node && kind != InputView::Kind::Unknown) {
        diagnostics.error(source.location,
                          fmt::format("expected a node's value, but `{}` is a number or text", source.written));
    }
}

void reportUnknownNode(const Source& source, const Graph& graph, Diagnostics& diagnostics) {
    // A suggestion searches all nodes, which would take too long in a large graph that is full of errors.
    constexpr std::size_t mostErrorsWithHints = 100;
    std::string hint;
    if (diagnostics.errorCount() < mostErrorsWithHints) {
        hint = suggestFrom(source.name(), namesIn(graph.nodeIndex), "nodes");
    }
    diagnostics.error(source.location, fmt::format("there is no node `{}`", source.name()), hint);
}

std::string unknownResultMessage(const Source& source) {
    return fmt::format("`{}` has no result `{}`", source.name(), source.result());
}

void checkResultOfCall(const Source& source, const Graph& callee, Diagnostics& diagnostics) {
    if (findCalleeOutput(callee, source) != nullptr) {
        return;
    }
    const std::string hint = suggestFrom(source.result(), namesIn(callee.outputs), "results");
    if (source.result().empty()) {
        diagnostics.error(source.location,
                          fmt::format("`{0}` has several results: pick one with `@{0}.name`", source.name()), hint);
    } else {
        diagnostics.error(source.location, unknownResultMessage(source), hint);
    }
}

void checkResultOfOp(const Source& source, const NodeSpec& spec, Diagnostics& diagnostics) {
    const bool namesResult = source.written.find('.') != std::string::npos;
    const bool hasResult = spec.resultIndex(source.result()) < spec.results.size();
    if (!namesResult || hasResult) {
        return;
    }
    if (spec.results.empty()) {
        diagnostics.error(source.location, unknownResultMessage(source),
                          fmt::format("did you mean `@{}`?", source.name()));
    } else {
        diagnostics.error(source.location, unknownResultMessage(source),
                          suggestFrom(source.result(), namesIn(spec.results), "results"));
    }
}

}  // namespace

std::optional<std::size_t> resolveSource(const Source& source, const GraphReading& reading) {
    const Graph& graph = *reading.graph;
    Diagnostics& diagnostics = *reading.diagnostics;
    if (source.isInput()) {
        checkInputSource(source, reading.inputs, diagnostics);
        return std::nullopt;
    }

    const auto found = graph.nodeIndex.find(source.name());
    if (found == graph.nodeIndex.end()) {
        reportUnknownNode(source, graph, diagnostics);
        return std::nullopt;
    }

    // A node without a spec, or a call without a callee, has been reported already.
    const Node& node = graph.nodes[found->second];
    if (node.callee) {
        checkResultOfCall(source, *node.callee, diagnostics);
    } else if (node.spec != nullptr && !node.spec->callsGraph()) {
        checkResultOfOp(source, *node.spec, diagnostics);
    }
    return found->second;
}

const Output* findCalleeOutput(const Graph& callee, const Source& source) {
    if (source.result().empty() && callee.outputs.size() == 1) {
        return &callee.outputs.front();
    }
    return callee.output(source.result());
}

}  // namespace kiln::graphs
