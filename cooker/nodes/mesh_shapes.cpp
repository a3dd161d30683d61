// Nodes that make primitive meshes.
#include "nodes/node.h"
#include "ops/mesh/shapes.h"

namespace kiln {
namespace {

PortSpec lengthPort(const char* name, double byDefault, const char* doc) {
    return port::real(name, doc).byDefault(byDefault).atLeast(0).in("metres");
}

PortSpec boxSizePort() { return port::vec3("size", "The edge lengths.").byDefault(1).atLeast(0).in("metres"); }

PortSpec segmentsAroundYPort() { return port::integer("segments", "Steps around Y.").byDefault(32).atLeast(3); }

PortSpec sideRingsPort() { return port::integer("rings", "Bands along the side.").byDefault(1).atLeast(1); }

PortSpec endCapsPort() { return port::flag("caps", /*byDefault=*/true, "Whether the ends are closed."); }

NodeType meshCubeNode() {
    NodeType node = declareNode("mesh.cube", /*version=*/1);
    node.spec.doc = "A centred box with hard edges and 24 vertices.";

    node.addPort(boxSizePort());

    node.spec.makes = holds::mesh;
    node.cook = [](const Ports& ports) -> Value { return makeCube(ports.vector<3>("size")); };
    return node;
}

NodeType meshBevelledBoxNode() {
    NodeType node = declareNode("mesh.bevelled_box", /*version=*/1);
    node.spec.doc = "A centred box with rounded or chamfered edges.";

    node.addPort(boxSizePort());
    node.addPort(lengthPort("bevel", 0.05, "The radius of the edges; at most half the shortest side is used."));
    node.addPort(port::integer("segments", "Steps on each half of an edge. 0 gives a flat chamfer.")
                     .byDefault(2)
                     .within(0, 1000));

    node.spec.makes = holds::mesh;
    node.cook = [](const Ports& ports) -> Value {
        return makeBevelledBox(ports.vector<3>("size"), ports.real("bevel"), ports.count("segments"));
    };
    return node;
}

NodeType meshSphereNode() {
    NodeType node = declareNode("mesh.sphere", /*version=*/1);
    node.spec.doc = "A sphere of latitudes and longitudes, with its poles on Y.";

    node.addPort(lengthPort("radius", 1, "The radius."));
    node.addPort(segmentsAroundYPort());
    node.addPort(port::integer("rings", "Bands from pole to pole.").byDefault(16).atLeast(2));

    node.spec.makes = holds::mesh;
    node.cook = [](const Ports& ports) -> Value {
        return makeSphere(ports.real("radius"), ports.count("segments"), ports.count("rings"));
    };
    return node;
}

NodeType meshOctahedronNode() {
    NodeType node = declareNode("mesh.octahedron", /*version=*/1);
    node.spec.doc = "An octahedron, subdivided toward a sphere of even triangles. It is shaded smooth.";

    node.addPort(lengthPort("radius", 1, "The radius."));
    node.addPort(port::integer("subdivisions", "Each one quadruples the triangles and projects onto the sphere.")
                     .byDefault(0)
                     .within(0, 30));

    node.spec.makes = holds::mesh;
    node.cook = [](const Ports& ports) -> Value {
        return makeOctahedron(ports.real("radius"), ports.integer("subdivisions"));
    };
    return node;
}

NodeType meshGridNode() {
    NodeType node = declareNode("mesh.grid", /*version=*/1);
    node.spec.doc = "A centred sheet in XZ that faces +Y. Its vertices run along X first.";

    node.addPort(port::vec2("size", "Along X and Z.").byDefault(1).atLeast(0).in("metres"));
    node.addPort(port::vec2("cells", "Along X and Z, rounded.").byDefault(1).atLeast(1));

    node.spec.makes = holds::mesh;
    node.cook = [](const Ports& ports) -> Value {
        return makeGrid(ports.vector<2>("size"), ports.count("cells", 0), ports.count("cells", 1));
    };
    return node;
}

NodeType meshCylinderNode() {
    NodeType node = declareNode("mesh.cylinder", /*version=*/1);
    node.spec.doc = "A centred cylinder along Y.";

    node.addPort(lengthPort("radius", 1, "The radius."));
    node.addPort(lengthPort("height", 1, "The height."));
    node.addPort(segmentsAroundYPort());
    node.addPort(sideRingsPort());
    node.addPort(endCapsPort());

    node.spec.makes = holds::mesh;
    node.cook = [](const Ports& ports) -> Value {
        const float radius = ports.real("radius");
        return makeFrustum(radius, radius, ports.real("height"), ports.count("segments"), ports.count("rings"),
                           ports.flag("caps"));
    };
    return node;
}

NodeType meshConeNode() {
    NodeType node = declareNode("mesh.cone", /*version=*/1);
    node.spec.doc = "A centred cone with its tip toward +Y.";

    node.addPort(lengthPort("radius", 1, "At the base."));
    node.addPort(lengthPort("top_radius", 0, "Above 0, it cuts the tip off."));
    node.addPort(lengthPort("height", 1, "The height."));
    node.addPort(segmentsAroundYPort());
    node.addPort(sideRingsPort());
    node.addPort(endCapsPort());

    node.spec.makes = holds::mesh;
    node.cook = [](const Ports& ports) -> Value {
        return makeFrustum(ports.real("radius"), ports.real("top_radius"), ports.real("height"),
                           ports.count("segments"), ports.count("rings"), ports.flag("caps"));
    };
    return node;
}

NodeType meshTorusNode() {
    NodeType node = declareNode("mesh.torus", /*version=*/1);
    node.spec.doc = "A ring around Y.";

    node.addPort(lengthPort("radius", 1, "To the middle of the tube."));
    node.addPort(lengthPort("tube_radius", 0.25, "Of the tube."));
    node.addPort(segmentsAroundYPort());
    node.addPort(port::integer("sides", "Steps around the tube.").byDefault(16).atLeast(3));

    node.spec.makes = holds::mesh;
    node.cook = [](const Ports& ports) -> Value {
        return makeTorus(ports.real("radius"), ports.real("tube_radius"), ports.count("segments"),
                         ports.count("sides"));
    };
    return node;
}

Value cookMeshDisc(const Ports& ports) {
    const float radius = ports.real("radius");
    const float innerRadius = ports.real("inner_radius");
    if (innerRadius > radius) {
        throw CookError("`inner_radius` is larger than `radius`", "swap them", "inner_radius");
    }
    return makeDisc(radius, innerRadius, ports.count("segments"), ports.count("rings"));
}

NodeType meshDiscNode() {
    NodeType node = declareNode("mesh.disc", /*version=*/1);
    node.spec.doc = "A disc in XZ that faces +Y.";

    node.addPort(lengthPort("radius", 1, "The radius."));
    node.addPort(lengthPort("inner_radius", 0, "Of a hole in the middle."));
    node.addPort(segmentsAroundYPort());
    node.addPort(port::integer("rings", "Bands from the middle to the rim.").byDefault(1).atLeast(1));

    node.spec.makes = holds::mesh;
    node.cook = cookMeshDisc;
    return node;
}

}  // namespace

std::vector<NodeType> meshShapeNodes() {
    return {meshCubeNode(),     meshBevelledBoxNode(), meshSphereNode(), meshOctahedronNode(), meshGridNode(),
            meshCylinderNode(), meshConeNode(),        meshTorusNode(),  meshDiscNode()};
}

}  // namespace kiln
