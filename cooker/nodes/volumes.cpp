#include <fmt/core.h>

#include "math/portable.h"
#include "nodes/node.h"
#include "ops/geo/instances.h"
#include "ops/mesh/measure.h"
#include "ops/mesh/simplify.h"
#include "ops/volume/level_set.h"
#include "ops/volume/level_set_mesh.h"
#include "ops/volume/vdb_grids.h"

namespace kiln {
namespace {

using graphs::PortSpec;

const graphs::AttributeTypes distanceLayer{{{"distance", Type::Float}}};

PortSpec voxel() {
    return port::real("voxel", "The edge of a cell. Nothing thinner than two of them survives.")
        .byDefault(0.05)
        .within(1e-6, 1e6)
        .in("metres");
}
PortSpec levelSetIn() { return port::value("in", holds::volume, "The level set."); }

VolumePtr levelSetIn(const Value& value) {
    if (!value.volume()->surface) {
        throw CookError("`in` takes a level set, and this volume is smoke or the like",
                        "`sdf.expression` makes one from `0.5 - sample(@smoke, position)`", "in");
    }
    return value.volume();
}

NodeType withOpenVdb(graphs::NodeSpec spec, Value (*cook)(const Ports&)) {
    return {.spec = std::move(spec), .cook = cook, .libraries = openVdbVersion()};
}

NodeType fromMesh() {
    return withOpenVdb(
        {"sdf.from_mesh",
         1,
         "A level set: the signed `distance` to a closed mesh, near its surface. Parts that overlap become one.",
         {port::value("in", holds::model, "The solid.").aside(), voxel()},
         holds::volume,
         distanceLayer},
        [](const Ports& ports) -> Value {
            const Mesh mesh = surfaceOf(ports.geometry("in"));
            Volume solid = levelSetOf(mesh, ports.real("voxel"));
            if (mesh.triangleCount() > 0 && rangeOf(solid.layers.at("distance").floats()).low > -solid.cell &&
                countOpenEdges(mesh) > 0) {
                ports.warn("the mesh is open, so the level set has no inside",
                           "close it, or thicken the level set with `sdf.offset`");
            }
            return solid;
        });
}

NodeType fromPoints() {
    return {{"sdf.from_points",
             1,
             "A level set of a ball around each point and a tube along each path, as wide as their `size`.",
             {port::value("in", holds::points | holds::paths, "The points or paths.").aside(), voxel()},
             holds::volume,
             distanceLayer},
            [](const Ports& ports) -> Value { return levelSetAround(ports.geometry("in"), ports.real("voxel")); }};
}

NodeType expression() {
    return {{"sdf.expression",
             1,
             "A level set of where an expression is below 0, within a box.",
             {port::expression("distance", Type::Float,
                               "Of `position`, as in `length(position) - 1`. It is best near the true distance."),
              port::vec3("size", "Of the box.").byDefault(2).atLeast(0).in("metres"),
              port::vec3("center", "Of the box.").byDefault(0).in("metres"), voxel()},
             holds::volume,
             distanceLayer},
            [](const Ports& ports) -> Value {
                const vec3 half = ports.vector<3>("size") / 2.0F;
                return levelSetWhere(ports.code("distance"),
                                     {ports.vector<3>("center") - half, ports.vector<3>("center") + half},
                                     ports.real("voxel"));
            }};
}

NodeType combineNode() {
    return withOpenVdb(
        {"sdf.combine",
         1,
         "Joins level sets, cuts the others out of the first, or keeps what all share, at the finest of their voxels.",
         {port::values("in", holds::volume, "The level sets."),
          port::choice("mode", {"union", "subtract", "intersect"}, "How they combine."),
          port::real("blend", "The width over which they melt into each other.").byDefault(0).atLeast(0).in("metres")},
         holds::volume},
        [](const Ports& ports) -> Value {
            std::vector<VolumePtr> parts;
            std::ranges::transform(ports["in"].values, std::back_inserter(parts),
                                   [](const Value& value) { return levelSetIn(value); });
            return combine(parts, ports.choice<Boolean>("mode"), ports.real("blend"));
        });
}

NodeType offsetNode() {
    return withOpenVdb(
        {"sdf.offset",
         1,
         "Grows or shrinks a level set.",
         {levelSetIn(), port::real("distance", "Outward.").byDefault(0.1).in("metres")},
         holds::volume},
        [](const Ports& ports) -> Value { return offset(*levelSetIn(ports["in"].values[0]), ports.real("distance")); });
}

NodeType smooth() {
    return withOpenVdb(
        {"sdf.smooth",
         1,
         "Rounds off a level set's edges and small bumps.",
         {levelSetIn(), port::integer("steps", "Each averages over three voxels.").byDefault(2).within(0, 1000)},
         holds::volume},
        [](const Ports& ports) -> Value {
            return smoothed(*levelSetIn(ports["in"].values[0]), ports.integer("steps"));
        });
}

NodeType displace() {
    return withOpenVdb(
        {"sdf.displace",
         1,
         "Moves a level set's surface in and out, so that it may form overhangs and holes.",
         {levelSetIn(), port::expression("amount", Type::Float, "Outward, by `position` and `normal`.").in("metres"),
          port::real("reach", "The most that it may move. More takes longer.").byDefault(0.25).atLeast(0).in("metres")},
         holds::volume},
        [](const Ports& ports) -> Value {
            return displaced(*levelSetIn(ports["in"].values[0]), ports.code("amount"), ports.real("reach"));
        });
}

NodeType mesh() {
    NodeType type = withOpenVdb(
        {"sdf.mesh",
         1,
         "A closed mesh of a level set, with box UVs in metres. It keeps the materials of the meshes that went in, and "
         "after plain booleans their sharp edges.",
         {levelSetIn().aside(),
          port::real("adaptivity", "How far the surface may move, so that flat parts get fewer triangles.")
              .byDefault(0)
              .within(0, 1)
              .in("voxels"),
          port::real("angle", "Sharper edges are shaded hard.").byDefault(40).within(0, 180).in("degrees")},
         holds::mesh},
        [](const Ports& ports) -> Value {
            return meshOf(*levelSetIn(ports["in"].values[0]), ports.real("adaptivity"), ports.real("angle"));
        });
    type.libraries += " " + simplifierVersion();
    return type;
}

NodeType importNode() {
    return withOpenVdb(
        {"volume.import",
         1,
         "Reads an OpenVDB file: its first level set, or else each grid of floats or vectors as a layer.",
         {port::file("file", {".vdb"}, "The file."),
          PortSpec{"grid", graphs::PortType::Text, "The name of the one grid to read."}.optional()},
         holds::volume,
         {{}, true}},
        [](const Ports& ports) -> Value {
            return importVdb(ports["file"].file->bytes, ports.has("grid") ? ports.text("grid") : "");
        });
}

}  // namespace

std::vector<NodeType> volumeNodes() {
    return {fromMesh(), fromPoints(), expression(), combineNode(), offsetNode(),
            smooth(),   displace(),   mesh(),       importNode()};
}

}  // namespace kiln
