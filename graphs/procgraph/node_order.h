// Sorts a graph's nodes topologically.
#pragma once

#include "procgraph/graph.h"

namespace kiln::graphs {

/// Puts each node after those that it reads, whatever order the file has them in, and reports each cycle in full.
void orderNodes(Graph& graph, Diagnostics& diagnostics);

}  // namespace kiln::graphs
