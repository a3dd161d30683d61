#include "nodes/node.h"
#include "ops/geo/merge.h"
#include "ops/geo/set.h"
#include "ops/geo/transform.h"
#include "ops/terrain/grid.h"
#include "ops/volume/set.h"

namespace kiln {
namespace {

graphs::PortSpec geometryIn() { return port::value("in", holds::geometry, "The geometry."); }

NodeType set() {
    return {{"geo.set",
             1,
             "Runs code on each vertex, point, instance, terrain sample, voxel, or cell in a volume's bricks. A mesh "
             "that it moves without writing "
             "`normal` gets fresh "
             "normals, "
             "with hard edges kept hard and smooth seams kept smooth.",
             {port::value("in", holds::geometry | holds::terrain | holds::volume | holds::voxels, "What to change."),
              port::code("code", "Statements that write attributes.")}},
            [](const Ports& ports) -> Value {
                const Value& in = ports["in"].values[0];
                const Code& code = ports.code("code");
                return in.terrain()  ? Value(runCode(*in.terrain(), code))
                       : in.volume() ? Value(runCode(*in.volume(), code))
                       : in.voxels() ? Value(runCode(*in.voxels(), code))
                                     : runCode(*in.geometry(), code);
            }};
}

NodeType transform() {
    return {{"geo.transform",
             1,
             "Scales, then rotates, then translates. A mirrored mesh still faces outward. Points turn their `rotation` "
             "if they have one, and keep their `size` and `scale`.",
             {geometryIn(), port::vec3("scale", "Along each axis.").byDefault(1),
              port::vec3("rotate", "About X, then Y, then Z.").byDefault(0).in("degrees"),
              port::vec3("translate", "The move.").byDefault(0).in("metres")}},
            [](const Ports& ports) -> Value {
                return transformed(ports.geometry("in"),
                                   {ports.vector<3>("translate"), rotationFromDegrees(ports.vector<3>("rotate")),
                                    ports.vector<3>("scale")});
            }};
}

NodeType mergeNode() {
    return {{"geo.merge",
             1,
             "Joins geometry. Missing attributes get their defaults. Of n inputs, the ids of input k become `id * n + "
             "k`, so they "
             "stay unique and stable.",
             {port::values("in", holds::geometry, "The parts.")}},
            [](const Ports& ports) -> Value {
                return ports.has("in") ? merge(ports.geometries("in")) : Geometry(mergeMeshes({}));
            }};
}

}  // namespace

std::vector<NodeType> geometryNodes() { return {set(), transform(), mergeNode()}; }

}  // namespace kiln
