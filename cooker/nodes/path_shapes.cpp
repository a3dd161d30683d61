#include "nodes/node.h"
#include "ops/path/shapes.h"

namespace kiln {
namespace {

graphs::PortSpec radius() { return port::real("radius", "The radius.").byDefault(1).atLeast(0).in("metres"); }
graphs::PortSpec pointList() { return port::numbers("points", Type::Vec3, "Where it passes.").in("metres"); }
graphs::PortSpec closed() { return port::flag("closed", false, "Whether it returns to its first point."); }

std::vector<vec3> pointsOf(const Ports& ports) {
    std::vector<vec3> points;
    std::ranges::transform(ports["points"].list, std::back_inserter(points),
                           [](const graphs::Constant& point) { return vec3(Ports::vectorOf(point)); });
    return points;
}

NodeType point() {
    return {{"path.point",
             1,
             "A path of one point, to place one instance on.",
             {port::vec3("position", "Where it is.").byDefault(0).in("metres")},
             holds::paths},
            [](const Ports& ports) -> Value { return makePolyline(std::array{ports.vector<3>("position")}, false); }};
}

NodeType line() {
    return {{"path.line",
             1,
             "A straight path.",
             {port::vec3("from", "Its start.").byDefault(0).in("metres"),
              port::vec3("to", "Its end.").byDefault({0, 1, 0}).in("metres"),
              port::integer("segments", "Even steps.").byDefault(1).atLeast(1)},
             holds::paths},
            [](const Ports& ports) -> Value {
                return makeLine(ports.vector<3>("from"), ports.vector<3>("to"), ports.count("segments"));
            }};
}

NodeType circle() {
    return {{"path.circle",
             1,
             "A closed path in XZ that starts on +X and runs counter-clockwise, seen from above.",
             {radius(), port::integer("segments", "Its sides.").byDefault(32).atLeast(3)},
             holds::paths},
            [](const Ports& ports) -> Value {
                return makeCoil({0, 1, ports.real("radius"), ports.real("radius"), 0, true}, ports.integer("segments"));
            }};
}

NodeType arc() {
    return {{"path.arc",
             1,
             "Part of a circle in XZ. 0 degrees is +X and 90 is -Z.",
             {radius(), port::real("from", "Its start.").byDefault(0).in("degrees"),
              port::real("to", "Its end.").byDefault(180).in("degrees"),
              port::integer("segments", "Even steps.").byDefault(16).atLeast(1)},
             holds::paths},
            [](const Ports& ports) -> Value {
                return makeCoil({ports.decimal("from") / 360, ports.decimal("to") / 360, ports.real("radius"),
                                 ports.real("radius")},
                                ports.integer("segments"));
            }};
}

NodeType spiral() {
    return {{"path.spiral",
             1,
             "A path that winds up around Y from +X.",
             {radius(), port::real("end_radius", "At the top; default `radius`.").optional().atLeast(0).in("metres"),
              port::real("height", "How far it rises.").byDefault(1).in("metres"),
              port::real("turns", "Below 0 it winds clockwise.").byDefault(3),
              port::integer("segments", "Steps in each turn.").byDefault(32).atLeast(1)},
             holds::paths},
            [](const Ports& ports) -> Value {
                const double turns = ports.decimal("turns");
                return makeCoil({0, turns, ports.real("radius"),
                                 ports.real(ports.has("end_radius") ? "end_radius" : "radius"), ports.real("height")},
                                std::max(std::round(std::abs(turns) * ports.integer("segments")), 1.0));
            }};
}

NodeType polyline() {
    return {{"path.polyline", 1, "Straight lines through points.", {pointList(), closed()}, holds::paths},
            [](const Ports& ports) -> Value { return makePolyline(pointsOf(ports), ports.flag("closed")); }};
}

NodeType spline() {
    return {{"path.spline",
             1,
             "A smooth curve through points, with no loop or cusp between them.",
             {pointList(), closed(),
              port::integer("segments", "Steps from each point to the next.").byDefault(8).atLeast(1)},
             holds::paths},
            [](const Ports& ports) -> Value {
                return makeSpline(pointsOf(ports), ports.flag("closed"), ports.count("segments"));
            }};
}

}  // namespace

std::vector<NodeType> pathShapeNodes() { return {point(), line(), circle(), arc(), spiral(), polyline(), spline()}; }

}  // namespace kiln
