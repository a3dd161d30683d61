#include <fmt/core.h>

#include "expression/lexer.h"
#include "nodes/node.h"
#include "ops/geo/instances.h"
#include "ops/path/along.h"
#include "ops/path/from_edges.h"

namespace kiln {
namespace {

graphs::PortSpec pathsIn() { return port::value("in", holds::paths, "The paths."); }

Value withPaths(const Ports& ports, Paths paths) {
    Geometry geometry = ports.geometry("in");
    geometry.paths = std::move(paths);
    return geometry;
}

NodeType resample() {
    return {
        {"path.resample",
         1,
         "Spaces a path's points evenly, blending their attributes.",
         {pathsIn(), port::integer("segments", "Steps in each path.").byDefault(16).atLeast(1),
          port::real("spacing", "Above 0, takes the place of `segments`: as many steps as come nearest to this length.")
              .byDefault(0)
              .atLeast(0)
              .in("metres")}},
        [](const Ports& ports) -> Value {
            return withPaths(ports,
                             resampled(*ports.geometry("in").paths, ports.count("segments"), ports.real("spacing")));
        }};
}

NodeType measure() {
    return {
        {"path.measure",
         1,
         "Gives each point its `direction`, the metres `travelled`, the share `along` its path, that path's number as "
         "`strand`, and a "
         "`rotation` that aims -Z along the path.",
         {pathsIn(),
          port::vec3(
              "up", "Keeps the rotation's Y toward this. Without it, it starts upright and twists as little as it can.")
              .optional()},
         0,
         {{{"direction", Type::Vec3}, {"travelled", Type::Float}, {"along", Type::Float}}}},
        [](const Ports& ports) -> Value {
            return withPaths(ports, measured(*ports.geometry("in").paths,
                                             ports.has("up") ? std::optional(ports.vector<3>("up")) : std::nullopt));
        }};
}

Value cookAccumulate(const Ports& ports) {
    const std::string& name = ports.text("into");
    const graphs::StandardAttribute* standard = graphs::findStandardAttribute(name);
    if (!graphs::isIdentifier(name) || (standard != nullptr && standard->type != Type::Float)) {
        throw CookError(fmt::format("`{}` cannot name a float attribute", name),
                        "write to one of your own, and copy it with `geo.set`", "into");
    }
    const auto run = [&](Attributes& points, std::span<const Path> runs) {
        points.columns[name] = accumulated(ports.code("value").evaluate(points), runs, ports.choice<Running>("mode"),
                                           ports.flag("backward"));
    };
    Geometry geometry = ports.geometry("in");
    if (geometry.paths) {
        run(geometry.paths->points, geometry.paths->runs);
    }
    if (geometry.points) {
        run(*geometry.points, std::array{Path{0, static_cast<std::uint32_t>(geometry.points->size)}});
    }
    return geometry;
}

NodeType accumulate() {
    return {{"path.accumulate",
             1,
             "Writes a running sum, minimum or maximum along each path, that point included. Loose points count as one "
             "path.",
             {port::value("in", holds::paths | holds::points, "The paths."),
              port::expression("value", Type::Float, "What each point adds."),
              {"into", graphs::PortType::Text, "The float attribute to write."},
              port::choice("mode", {"sum", "min", "max"}, "How values combine."),
              port::flag("backward", false, "Whether it runs from the end.")},
             0,
             {{}, true}},
            cookAccumulate};
}

NodeType fromEdges() {
    return {{"path.from_edges",
             1,
             "Chains a mesh's edges into paths, which end where other than two of them meet.",
             {port::value("in", holds::model, "The mesh."),
              port::choice("edges", {"border", "sharp", "all"}, "Open borders, those and sharp edges, or every edge."),
              port::real("angle", "What counts as sharp.").byDefault(30).within(0, 180).in("degrees")},
             holds::paths},
            [](const Ports& ports) -> Value {
                return pathsFromEdges(surfaceOf(ports.geometry("in")), ports.choice<EdgeKind>("edges"),
                                      ports.real("angle"));
            }};
}

}  // namespace

std::vector<NodeType> pathEditNodes() { return {resample(), measure(), accumulate(), fromEdges()}; }

}  // namespace kiln
