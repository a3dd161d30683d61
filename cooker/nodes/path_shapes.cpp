// Nodes that make primitive paths.
#include "nodes/node.h"
#include "ops/path/shapes.h"

namespace kiln {
namespace {

PortSpec coilRadiusPort() { return port::real("radius", "The radius.").byDefault(1).atLeast(0).in("metres"); }

PortSpec pathPointsPort() { return port::numbers("points", Type::Vec3, "Where it passes.").in("metres"); }

PortSpec pathClosedPort() {
    return port::flag("closed", /*byDefault=*/false, "Whether it returns to its first point.");
}

std::vector<vec3> readPathPoints(const Ports& ports) {
    std::vector<vec3> points;
    for (const graphs::Constant& given : ports["points"].list) {
        points.emplace_back(Ports::vectorOf(given));
    }
    return points;
}

NodeType pathPointNode() {
    NodeType node = declareNode("path.point", /*version=*/1);
    node.spec.doc = "A path of one point, to place one instance on.";

    node.addPort(port::vec3("position", "Where it is.").byDefault(0).in("metres"));

    node.spec.makes = holds::paths;
    node.cook = [](const Ports& ports) -> Value {
        const std::array points{ports.vector<3>("position")};
        return makePolyline(points, /*closed=*/false);
    };
    return node;
}

NodeType pathLineNode() {
    NodeType node = declareNode("path.line", /*version=*/1);
    node.spec.doc = "A straight path.";

    node.addPort(port::vec3("from", "Its start.").byDefault(0).in("metres"));
    node.addPort(port::vec3("to", "Its end.").byDefault({0, 1, 0}).in("metres"));
    node.addPort(port::integer("segments", "Even steps.").byDefault(1).atLeast(1));

    node.spec.makes = holds::paths;
    node.cook = [](const Ports& ports) -> Value {
        return makeLine(ports.vector<3>("from"), ports.vector<3>("to"), ports.count("segments"));
    };
    return node;
}

Value cookPathCircle(const Ports& ports) {
    const float radius = ports.real("radius");
    const Coil circle{.firstTurn = 0, .lastTurn = 1, .firstRadius = radius, .lastRadius = radius, .closed = true};
    return makeCoil(circle, ports.integer("segments"));
}

NodeType pathCircleNode() {
    NodeType node = declareNode("path.circle", /*version=*/1);
    node.spec.doc = "A closed path in XZ that starts on +X and runs counter-clockwise, seen from above.";

    node.addPort(coilRadiusPort());
    node.addPort(port::integer("segments", "Its sides.").byDefault(32).atLeast(3));

    node.spec.makes = holds::paths;
    node.cook = cookPathCircle;
    return node;
}

Value cookPathArc(const Ports& ports) {
    const float radius = ports.real("radius");
    const Coil arc{.firstTurn = ports.decimal("from") / 360,
                   .lastTurn = ports.decimal("to") / 360,
                   .firstRadius = radius,
                   .lastRadius = radius};
    return makeCoil(arc, ports.integer("segments"));
}

NodeType pathArcNode() {
    NodeType node = declareNode("path.arc", /*version=*/1);
    node.spec.doc = "Part of a circle in XZ. 0 degrees is +X and 90 is -Z.";

    node.addPort(coilRadiusPort());
    node.addPort(port::real("from", "Its start.").byDefault(0).in("degrees"));
    node.addPort(port::real("to", "Its end.").byDefault(180).in("degrees"));
    node.addPort(port::integer("segments", "Even steps.").byDefault(16).atLeast(1));

    node.spec.makes = holds::paths;
    node.cook = cookPathArc;
    return node;
}

Value cookPathSpiral(const Ports& ports) {
    const double turns = ports.decimal("turns");
    const float radius = ports.real("radius");
    const float endRadius = ports.has("end_radius") ? ports.real("end_radius") : radius;
    const Coil spiral{.firstTurn = 0,
                      .lastTurn = turns,
                      .firstRadius = radius,
                      .lastRadius = endRadius,
                      .height = ports.real("height")};

    const double segments = std::round(std::abs(turns) * ports.integer("segments"));
    return makeCoil(spiral, std::max(segments, 1.0));
}

NodeType pathSpiralNode() {
    NodeType node = declareNode("path.spiral", /*version=*/1);
    node.spec.doc = "A path that winds up around Y from +X.";

    node.addPort(coilRadiusPort());
    node.addPort(port::real("end_radius", "At the top; default `radius`.").optional().atLeast(0).in("metres"));
    node.addPort(port::real("height", "How far it rises.").byDefault(1).in("metres"));
    node.addPort(port::real("turns", "Below 0 it winds clockwise.").byDefault(3));
    node.addPort(port::integer("segments", "Steps in each turn.").byDefault(32).atLeast(1));

    node.spec.makes = holds::paths;
    node.cook = cookPathSpiral;
    return node;
}

NodeType pathPolylineNode() {
    NodeType node = declareNode("path.polyline", /*version=*/1);
    node.spec.doc = "Straight lines through points.";

    node.addPort(pathPointsPort());
    node.addPort(pathClosedPort());

    node.spec.makes = holds::paths;
    node.cook = [](const Ports& ports) -> Value { return makePolyline(readPathPoints(ports), ports.flag("closed")); };
    return node;
}

NodeType pathSplineNode() {
    NodeType node = declareNode("path.spline", /*version=*/1);
    node.spec.doc = "A smooth curve through points, with no loop or cusp between them.";

    node.addPort(pathPointsPort());
    node.addPort(pathClosedPort());
    node.addPort(port::integer("segments", "Steps from each point to the next.").byDefault(8).atLeast(1));

    node.spec.makes = holds::paths;
    node.cook = [](const Ports& ports) -> Value {
        return makeSpline(readPathPoints(ports), ports.flag("closed"), ports.count("segments"));
    };
    return node;
}

}  // namespace

std::vector<NodeType> pathShapeNodes() {
    return {pathPointNode(),  pathLineNode(),     pathCircleNode(), pathArcNode(),
            pathSpiralNode(), pathPolylineNode(), pathSplineNode()};
}

}  // namespace kiln
