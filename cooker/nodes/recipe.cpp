// The nodes that run recipes. A recipe is read as a graph of one node, so `mesh.recipe` is a call and has no `cook`.
#include "nodes/node.h"
#include "recipe/recipe_graph.h"
#include "recipe/run.h"

namespace kiln {
namespace {

Value cookRecipeRunner(const Ports& ports) {
    const PortValue& with = ports["with"];
    return recipe::run(*with.recipe, with.list, ports.graph, ports.poll);
}

NodeType recipeRunnerNode() {
    NodeType node = declareNode(graphs::recipeOp, /*version=*/1);
    node.addPort(PortSpec{"with", PortType::With});
    node.spec.makes = holds::mesh;
    node.cook = cookRecipeRunner;
    node.shapers = {Shaper::Recipes};
    node.authorsLevels = true;
    return node;
}

NodeType meshRecipeNode() {
    NodeType node = declareNode("mesh.recipe", /*version=*/1);
    node.spec.doc =
        "The mesh that a `.lpg` recipe returns, with the materials that are found from its file. Its `.meta` file does "
        "not apply.";
    node.spec.kind = graphs::NodeKind::Call;

    node.addPort(PortSpec{"file", PortType::Graph, "A path, or an asset name in the package."});
    node.addPort(PortSpec{"with", PortType::With, "The parameters of its `main`."}.optional());

    return node;
}

}  // namespace

const NodeType& recipeRunner() {
    static const NodeType runner = recipeRunnerNode();
    return runner;
}

std::vector<NodeType> recipeNodes() { return {meshRecipeNode()}; }

}  // namespace kiln
