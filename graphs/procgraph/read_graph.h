// The steps of reading a graph. Each reports what it finds and goes on.
#pragma once

#include "procgraph/graph.h"

namespace kiln::graphs {

class Workspace;

/// The result can be used only if no error was reported.
GraphPtr readGraph(const SourcePtr& source, AssetName asset, Workspace& workspace, Diagnostics& diagnostics);

struct Reading {
    Graph* graph;
    Workspace* workspace;
    Diagnostics* diagnostics;
    InputViews inputs;  ///< Also those that are broken, so that using one is no second error.
};

void readInputs(const Json& inputs, Reading& reading);
void readNodes(const Json& nodes, Reading& reading);
void readOutputs(const Json& outputs, Reading& reading);

/// A string, an array of strings, or `{ "file": ... }`.
std::vector<Statement> readStatements(const Json& json, Reading& reading);
Argument readArgument(const Json* json, const PortSpec& port, Reading& reading);
/// One argument for each port. `owner` names the object in messages, and `otherKeys` may stand beside the ports.
std::vector<Argument> readArguments(const Json& object, std::span<const PortSpec> ports, std::string_view owner,
                                    std::string_view noun, const std::vector<std::string>& otherKeys, Reading& reading);

/// Resolves references, orders the nodes, and checks the types of values, expressions and code.
void linkGraph(Reading& reading);

}  // namespace kiln::graphs
