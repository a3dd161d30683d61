#include "nodes/node.h"
#include "ops/points/generate.h"

namespace kiln {
namespace {

NodeType random() {
    return {{"points.random",
             1,
             "Random points in a centred box. Ids run from 0, and a larger count keeps the earlier points.",
             {port::integer("count", "How many.").byDefault(100).atLeast(0),
              port::vec3("size", "Of the box.").byDefault(1).atLeast(0).in("metres"),
              port::integer("seed", "Picks other points.").byDefault(0)},
             holds::points},
            [](const Ports& ports) -> Value {
                return randomPoints(ports.count("count"), ports.vector<3>("size"), ports.integer("seed"));
            }};
}

NodeType grid() {
    return {{"points.grid",
             1,
             "Evenly spaced points that span a centred box. Ids run along X, then Z, then Y.",
             {port::vec3("count", "Along each axis, rounded. A single row stands in the middle.")
                  .byDefault({2, 1, 2})
                  .within(0, 16'000'000),
              port::vec3("size", "From the first point to the last.").byDefault(1).atLeast(0).in("metres")},
             holds::points},
            [](const Ports& ports) -> Value { return gridPoints(ports.vector<3>("count"), ports.vector<3>("size")); }};
}

}  // namespace

std::vector<NodeType> pointNodes() { return {random(), grid()}; }

}  // namespace kiln
