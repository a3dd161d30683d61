#include "ops/geo/arrange.h"

#include "nodes/node.h"
#include "ops/geo/filter.h"
#include "ops/geo/instances.h"
#include "ops/geo/merge.h"
#include "ops/mesh/normals.h"
#include "ops/mesh/select.h"
#include "ops/points/scatter.h"

namespace kiln {
namespace {

graphs::PortSpec geometryIn() { return port::value("in", holds::geometry, "The geometry."); }
graphs::PortSpec align() {
    return port::flag("align", false, "Whether `rotation` tilts +Y onto the surface's normal.");
}

template <bool Keeps>
NodeType filterNode() {
    return {{Keeps ? "geo.keep" : "geo.delete",
             1,
             std::string(Keeps ? "Keeps only" : "Removes") +
                 " some triangles, points and instances. A path breaks where it loses a point.",
             {geometryIn(),
              port::expression("where", Type::Bool, "Picks them; a triangle has the attributes at its centre.")}},
            [](const Ports& ports) -> Value { return filter(ports.geometry("in"), ports.code("where"), Keeps); }};
}

NodeType mirror() {
    return {{"geo.mirror",
             1,
             "Adds a mirror image. `mesh.weld` and `mesh.normals` then join the halves.",
             {geometryIn(), port::choice("axis", {"x", "y", "z"}, "The axis that is flipped."),
              port::real("offset", "Where the mirror stands on it.").byDefault(0).in("metres"),
              port::flag("keep", true, "Whether the original stays.")}},
            [](const Ports& ports) -> Value {
                const Value image = mirrored(ports.geometry("in"), ports.choice<int>("axis"), ports.real("offset"));
                return ports.flag("keep") ? merge(std::array{ports.geometries("in")[0], image.geometry()}) : image;
            }};
}

NodeType repeatNode() {
    return {{"geo.repeat",
             1,
             "Makes real copies in a row or a ring. Copy k, from 0, is scaled, turned and moved k times, and has k as "
             "its `copy`.",
             {geometryIn(), port::integer("count", "How many, with the original.").byDefault(2).atLeast(1),
              port::vec3("scale", "From each to the next.").byDefault(1),
              port::vec3("rotate", "From each to the next, about the origin.").byDefault(0).in("degrees"),
              port::vec3("translate", "From each to the next.").byDefault(0).in("metres")},
             0,
             {{{"copy", Type::Int}}}},
            [](const Ports& ports) -> Value {
                return repeat(ports.geometry("in"), ports.count("count"), ports.vector<3>("scale"),
                              ports.vector<3>("rotate"), ports.vector<3>("translate"));
            }};
}

NodeType projectNode() {
    return {{"geo.project",
             1,
             "Moves vertices, points and instances onto a surface. Points take its `normal`. Those that miss it stay, "
             "with `hit` false.",
             {geometryIn(), port::value("onto", holds::model, "The surface."),
              port::vec3("direction",
                         "The line to move along, forward or back. Without it, each goes to the nearest place.")
                  .optional(),
              port::real("offset", "Off the surface, along its normal.").byDefault(0).in("metres"), align()},
             0,
             {{{"hit", Type::Bool}}}},
            [](const Ports& ports) -> Value {
                return project(ports.geometry("in"), surfaceOf(ports.geometry("onto")),
                               {ports.has("direction") ? std::optional(ports.vector<3>("direction")) : std::nullopt,
                                ports.real("offset"), ports.flag("align")});
            }};
}

NodeType scatterNode() {
    return {{"points.scatter",
             1,
             "Random points on a surface, with its attributes at each. Ids run from 0.",
             {port::value("in", holds::model, "The surface."),
              port::expression("density", Type::Float, "At each triangle's centre, before `spacing` thins them.")
                  .byDefault(10)
                  .in("points a square metre"),
              port::real("spacing", "No two points are nearer than this.").byDefault(0).atLeast(0).in("metres"),
              port::integer("seed", "Picks other points.").byDefault(0), align()},
             holds::points},
            [](const Ports& ports) -> Value {
                Attributes points = scatter(surfaceOf(ports.geometry("in")), ports.code("density"),
                                            ports.real("spacing"), ports.integer("seed"));
                if (ports.flag("align")) {
                    alignToNormals(points);
                }
                return points;
            }};
}

NodeType pointsFrom() {
    return {{"points.from",
             1,
             "Loose points from a mesh's distinct positions, from paths and from instances, with their attributes. Ids "
             "run from 0.",
             {geometryIn()},
             holds::points},
            [](const Ports& ports) -> Value { return pointsOf(ports.geometry("in")); }};
}

}  // namespace

std::vector<NodeType> arrangeNodes() {
    return {filterNode<true>(), filterNode<false>(), mirror(),    repeatNode(),
            projectNode(),      scatterNode(),       pointsFrom()};
}

}  // namespace kiln
