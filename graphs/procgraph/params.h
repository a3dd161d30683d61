// Values for a graph's inputs, from a command line or a file.
#pragma once

#include "procgraph/graph.h"
#include "spec/literal.h"

namespace kiln::graphs {

/// Throws InputError unless the graph has an input of that name that takes a number or text.
const PortSpec& expectInput(const Graph& graph, const std::string& name, const Location& location);

/// Reads a JSON object of inputs and their values.
Literals readParams(const Json& object, const Graph& graph, Diagnostics& diagnostics);

/// The parsers of command-line text know no place. This reports their errors where a file holds such text.
void reportAtLocation(const InputError& failure, const Location& location, Diagnostics& diagnostics);

/// Whether the graph can be cooked without any parameter.
bool hasAllDefaults(const Graph& graph);

}  // namespace kiln::graphs
