#include "nodes/node.h"

namespace kiln {

using NodeList = std::vector<NodeType>;

NodeList arrangeNodes();
NodeList bodyNodes();
NodeList fieldNodes();
NodeList geometryNodes();
NodeList graphNodes();
NodeList imageNodes();
NodeList instanceNodes();
NodeList meshEditNodes();
NodeList meshFromPathNodes();
NodeList meshImportNodes();
NodeList meshShapeNodes();
NodeList meshTagNodes();
NodeList particleNodes();
NodeList pathEditNodes();
NodeList pathShapeNodes();
NodeList pointNodes();
NodeList recipeNodes();
NodeList smokeNodes();
NodeList terrainNodes();
NodeList volumeNodes();
NodeList voxelNodes();

const NodeList& nodeTypes() {
    static const NodeList all = [] {
        NodeList types;
        for (const auto family :
             {arrangeNodes,  bodyNodes,     fieldNodes,        geometryNodes,   graphNodes,     imageNodes,
              instanceNodes, meshEditNodes, meshFromPathNodes, meshImportNodes, meshShapeNodes, meshTagNodes,
              particleNodes, pathEditNodes, pathShapeNodes,    pointNodes,      recipeNodes,    smokeNodes,
              terrainNodes,  volumeNodes,   voxelNodes}) {
            std::ranges::move(family(), std::back_inserter(types));
        }
        std::ranges::sort(types, {}, [](const NodeType& type) -> const std::string& { return type.spec.op; });
        return types;
    }();
    return all;
}

const NodeType& nodeType(std::string_view op) {
    if (op == recipeRunner().spec.op) {
        return recipeRunner();
    }
    return *std::ranges::lower_bound(nodeTypes(), op, {},
                                     [](const NodeType& type) { return std::string_view(type.spec.op); });
}

const NodeType& resultPicker() {
    static const NodeType picker{
        {"result", 1, "", {port::value("in", holds::anything, ""), port::integer("index", "")}, holds::points},
        [](const Ports& ports) { return ports["in"].values[0].result(ports.count("index")); }};
    return picker;
}

graphs::NodeSpecs nodeSpecs() {
    graphs::NodeSpecs specs;
    std::ranges::transform(nodeTypes(), std::back_inserter(specs), [](const NodeType& type) { return &type.spec; });
    return specs;
}

}  // namespace kiln
