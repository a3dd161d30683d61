// Nodes that make points from nothing.
#include "nodes/node.h"
#include "ops/points/generate.h"

namespace kiln {
namespace {

NodeType pointsRandomNode() {
    NodeType node = declareNode("points.random", /*version=*/1);
    node.spec.doc = "Random points in a centred box. Ids run from 0, and a larger count keeps the earlier points.";

    node.addPort(port::integer("count", "How many.").byDefault(100).atLeast(0));
    node.addPort(port::vec3("size", "Of the box.").byDefault(1).atLeast(0).in("metres"));
    node.addPort(port::integer("seed", "Picks other points.").byDefault(0));

    node.spec.makes = holds::points;
    node.cook = [](const Ports& ports) -> Value {
        return randomPoints(ports.count("count"), ports.vector<3>("size"), ports.integer("seed"));
    };
    return node;
}

NodeType pointsGridNode() {
    NodeType node = declareNode("points.grid", /*version=*/1);
    node.spec.doc = "Evenly spaced points that span a centred box. Ids run along X, then Z, then Y.";

    node.addPort(port::vec3("count", "Along each axis, rounded. A single row stands in the middle.")
                     .byDefault({2, 1, 2})
                     .within(0, 16'000'000));
    node.addPort(port::vec3("size", "From the first point to the last.").byDefault(1).atLeast(0).in("metres"));

    node.spec.makes = holds::points;
    node.cook = [](const Ports& ports) -> Value {
        return gridPoints(ports.vector<3>("count"), ports.vector<3>("size"));
    };
    return node;
}

}  // namespace

std::vector<NodeType> pointNodes() { return {pointsRandomNode(), pointsGridNode()}; }

}  // namespace kiln
