// The canonical text of a graph, which changes only when a cook's result could.
#pragma once

#include <string>

#include "procgraph/graph.h"

namespace kiln::graphs {

/// Covers the graph's JSON, and the code and effects that it reads from other files. The graph must be linked.
std::string spellingOfGraph(const Json& root, const Graph& graph);

}  // namespace kiln::graphs
