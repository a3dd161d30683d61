#include <fmt/core.h>

#include <algorithm>

#include "procgraph/read_graph.h"
#include "procgraph/workspace.h"
#include "text/suggest.h"

namespace kiln::graphs {
namespace {

const NodeSpec& specOf(const Json& node, const NodeSpecs& specs) {
    const Json* op = node.find("op");
    if (op == nullptr || !op->is(Json::Kind::String)) {
        throw InputError(node.location, fmt::format("node `{}` must be an object with an `op`", node.name),
                         R"(as in { "op": "mesh.cube" }; `kiln nodes` lists the ops)");
    }
    return findSpec(specs, op->text, op->location);
}

void readWith(const Json& json, std::span<const PortSpec> ports, const std::string& owner, std::string_view noun,
              Node& node, Reading& reading) {
    const Json none{Json::Kind::Object, json.location};
    const Json& with = json.find("with") != nullptr ? *json.find("with") : none;
    if (expectKind(with, Json::Kind::Object, "`with`", *reading.diagnostics)) {
        node.arguments[node.spec->portIndex("with")].items =
            readArguments(with, ports, fmt::format("`{}`", owner), noun, {}, reading);
    }
}

void readCall(const Json& json, Node& node, Reading& reading) {
    const PortSpec& port = node.spec->ports.front();
    const Json* named = json.find(port.name);
    if (named == nullptr || !expectKind(*named, Json::Kind::String, "`" + port.name + "`", *reading.diagnostics)) {
        return;
    }
    const auto folder = reading.graph->source->path.parent_path();
    if (isGraphFile(named->text)) {
        reading.workspace->depend(pathFrom(*reading.graph->source, named->text));
    }
    node.callee = reading.workspace->graph(findGraph(folder, named->text, named->location), named->location);
    reading.graph->callDepth = std::max(reading.graph->callDepth, node.callee->callDepth + 1);
    readWith(json, node.callee->inputs, node.callee->asset.name, "input", node, reading);
}

}  // namespace

void readNodes(const Json& nodes, Reading& reading) {
    if (nodes.items.size() > mostNodes) {
        throw InputError(nodes.location,
                         fmt::format("the graph has {} nodes, and the limit is 100,000", nodes.items.size()));
    }
    Diagnostics& diagnostics = *reading.diagnostics;
    for (const Json& json : nodes.items) {
        diagnostics.node = json.name;
        if (json.name.empty() || json.name.find('.') != std::string::npos) {
            diagnostics.error(json.nameLocation(), fmt::format("`{}` cannot name a node", json.name),
                              "a name is not empty and has no dot, which would pick a result");
        }
        reading.graph->nodeIndex[json.name] = reading.graph->nodes.size();
        Node& node = reading.graph->nodes.emplace_back(Node{json.name, json.nameLocation()});
        diagnostics.collect([&] {
            node.spec = &specOf(json, reading.workspace->specs());
            node.arguments = readArguments(json, node.spec->ports, fmt::format("`{}`", node.spec->op), "port",
                                           {"op", "doc"}, reading);
            if (node.spec->callsGraph()) {
                readCall(json, node, reading);
            } else if (const VectorFieldPtr effect = node.arguments.empty() ? nullptr : node.arguments.front().effect) {
                readWith(json, effect->constants, json.find("file")->text, "constant", node, reading);
            }
        });
    }
    diagnostics.node.clear();
}

}  // namespace kiln::graphs
