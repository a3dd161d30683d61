#include "nodes/node.h"
#include "ops/mesh/shapes.h"

namespace kiln {
namespace {

graphs::PortSpec length(const char* name, double byDefault, const char* doc) {
    return port::real(name, doc).byDefault(byDefault).atLeast(0).in("metres");
}
graphs::PortSpec segments() { return port::integer("segments", "Steps around Y.").byDefault(32).atLeast(3); }
graphs::PortSpec boxSize() { return port::vec3("size", "The edge lengths.").byDefault(1).atLeast(0).in("metres"); }

NodeType cube() {
    return {{"mesh.cube", 1, "A centred box with hard edges and 24 vertices.", {boxSize()}, holds::mesh},
            [](const Ports& ports) -> Value { return makeCube(ports.vector<3>("size")); }};
}

NodeType bevelledBox() {
    return {{"mesh.bevelled_box",
             1,
             "A centred box with rounded or chamfered edges.",
             {boxSize(), length("bevel", 0.05, "The radius of the edges; at most half the shortest side is used."),
              port::integer("segments", "Steps on each half of an edge. 0 gives a flat chamfer.")
                  .byDefault(2)
                  .within(0, 1000)},
             holds::mesh},
            [](const Ports& ports) -> Value {
                return makeBevelledBox(ports.vector<3>("size"), ports.real("bevel"), ports.count("segments"));
            }};
}

NodeType sphere() {
    return {{"mesh.sphere",
             1,
             "A sphere of latitudes and longitudes, with its poles on Y.",
             {length("radius", 1, "The radius."), segments(),
              port::integer("rings", "Bands from pole to pole.").byDefault(16).atLeast(2)},
             holds::mesh},
            [](const Ports& ports) -> Value {
                return makeSphere(ports.real("radius"), ports.count("segments"), ports.count("rings"));
            }};
}

NodeType octahedron() {
    return {{"mesh.octahedron",
             1,
             "An octahedron, subdivided toward a sphere of even triangles. It is shaded smooth.",
             {length("radius", 1, "The radius."),
              port::integer("subdivisions", "Each one quadruples the triangles and projects onto the sphere.")
                  .byDefault(0)
                  .within(0, 30)},
             holds::mesh},
            [](const Ports& ports) -> Value {
                return makeOctahedron(ports.real("radius"), ports.integer("subdivisions"));
            }};
}

NodeType grid() {
    return {{"mesh.grid",
             1,
             "A centred sheet in XZ that faces +Y. Its vertices run along X first.",
             {port::vec2("size", "Along X and Z.").byDefault(1).atLeast(0).in("metres"),
              port::vec2("cells", "Along X and Z, rounded.").byDefault(1).atLeast(1)},
             holds::mesh},
            [](const Ports& ports) -> Value {
                return makeGrid(ports.vector<2>("size"), ports.count("cells", 0), ports.count("cells", 1));
            }};
}

graphs::PortSpec rings() { return port::integer("rings", "Bands along the side.").byDefault(1).atLeast(1); }
graphs::PortSpec caps() { return port::flag("caps", true, "Whether the ends are closed."); }

NodeType cylinder() {
    return {{"mesh.cylinder",
             1,
             "A centred cylinder along Y.",
             {length("radius", 1, "The radius."), length("height", 1, "The height."), segments(), rings(), caps()},
             holds::mesh},
            [](const Ports& ports) -> Value {
                return makeFrustum(ports.real("radius"), ports.real("radius"), ports.real("height"),
                                   ports.count("segments"), ports.count("rings"), ports.flag("caps"));
            }};
}

NodeType cone() {
    return {{"mesh.cone",
             1,
             "A centred cone with its tip toward +Y.",
             {length("radius", 1, "At the base."), length("top_radius", 0, "Above 0, it cuts the tip off."),
              length("height", 1, "The height."), segments(), rings(), caps()},
             holds::mesh},
            [](const Ports& ports) -> Value {
                return makeFrustum(ports.real("radius"), ports.real("top_radius"), ports.real("height"),
                                   ports.count("segments"), ports.count("rings"), ports.flag("caps"));
            }};
}

NodeType torus() {
    return {{"mesh.torus",
             1,
             "A ring around Y.",
             {length("radius", 1, "To the middle of the tube."), length("tube_radius", 0.25, "Of the tube."),
              segments(), port::integer("sides", "Steps around the tube.").byDefault(16).atLeast(3)},
             holds::mesh},
            [](const Ports& ports) -> Value {
                return makeTorus(ports.real("radius"), ports.real("tube_radius"), ports.count("segments"),
                                 ports.count("sides"));
            }};
}

NodeType disc() {
    return {{"mesh.disc",
             1,
             "A disc in XZ that faces +Y.",
             {length("radius", 1, "The radius."), length("inner_radius", 0, "Of a hole in the middle."), segments(),
              port::integer("rings", "Bands from the middle to the rim.").byDefault(1).atLeast(1)},
             holds::mesh},
            [](const Ports& ports) -> Value {
                if (ports.real("inner_radius") > ports.real("radius")) {
                    throw CookError("`inner_radius` is larger than `radius`", "swap them", "inner_radius");
                }
                return makeDisc(ports.real("radius"), ports.real("inner_radius"), ports.count("segments"),
                                ports.count("rings"));
            }};
}

}  // namespace

std::vector<NodeType> meshShapeNodes() {
    return {cube(), bevelledBox(), sphere(), octahedron(), grid(), cylinder(), cone(), torus(), disc()};
}

}  // namespace kiln
