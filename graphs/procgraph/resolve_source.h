// Finds what `@node`, `@node.result` and `$input` refer to.
#pragma once

#include <optional>

#include "procgraph/read_graph.h"

namespace kiln::graphs {

/// The index of the node that the source names, or nothing for an input. A name that is wrong is reported.
std::optional<std::size_t> resolveSource(const Source& source, const GraphReading& reading);

/// The output of a called graph that the source names, or null. A graph's only output needs no name.
const Output* findCalleeOutput(const Graph& callee, const Source& source);

}  // namespace kiln::graphs
