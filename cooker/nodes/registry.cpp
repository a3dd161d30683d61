#include "nodes/node.h"

namespace kiln {

using NodeList = std::vector<NodeType>;

NodeList geometryNodes();
NodeList graphNodes();
NodeList instanceNodes();
NodeList meshShapeNodes();
NodeList meshTagNodes();
NodeList particleNodes();
NodeList pointNodes();

const NodeList& nodeTypes() {
    static const NodeList all = [] {
        NodeList types;
        for (const auto family : {geometryNodes, graphNodes, instanceNodes, meshShapeNodes, meshTagNodes, particleNodes, pointNodes}) {
            std::ranges::move(family(), std::back_inserter(types));
        }
        std::ranges::sort(types, {}, [](const NodeType& type) -> const std::string& { return type.spec.op; });
        return types;
    }();
    return all;
}

const NodeType& nodeType(std::string_view op) {
    return *std::ranges::lower_bound(nodeTypes(), op, {}, [](const NodeType& type) { return std::string_view(type.spec.op); });
}

graphs::NodeSpecs nodeSpecs() {
    graphs::NodeSpecs specs;
    std::ranges::transform(nodeTypes(), std::back_inserter(specs), [](const NodeType& type) { return &type.spec; });
    return specs;
}

}  // namespace kiln
