// A recipe is read as a graph of one node, so `mesh.recipe` is a call.
#include "nodes/node.h"
#include "recipe/recipe_graph.h"
#include "recipe/run.h"

namespace kiln {

using graphs::PortSpec;
using graphs::PortType;

const NodeType& recipeRunner() {
    static const NodeType runner{{std::string(graphs::recipeOp), 1, "", {{"with", PortType::With}}, holds::mesh},
                                 [](const Ports& ports) -> Value {
                                     return recipe::run(*ports["with"].recipe, ports["with"].list, ports.graph,
                                                        ports.poll);
                                 }};
    return runner;
}

std::vector<NodeType> recipeNodes() {
    return {{{"mesh.recipe",
              1,
              "The mesh that a `.lpg` recipe returns, with the materials that are found from its file. Its `.meta` "
              "file does not apply.",
              {{"file", PortType::Graph, "A path, or an asset name in the package."},
               PortSpec{"with", PortType::With, "The parameters of its `main`."}.optional()}}}};
}

}  // namespace kiln
