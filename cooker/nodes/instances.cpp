// Nodes that put instances of models on points, and that turn instances into a mesh.
#include "ops/geo/instances.h"

#include "nodes/node.h"
#include "ops/geo/loose_copies.h"

namespace kiln {
namespace {

PortSpec instanceOnPort() { return port::value("on", holds::points | holds::paths, "Where the copies stand."); }

Value cookGeoInstance(const Ports& ports) {
    const Attributes points = loosePoints(ports.geometry("on"));
    if ((ports.value("in").contents() & holds::model) == 0) {
        return looseCopiesOn(ports.geometry("in"), points, ports["in"].isAnimated);
    }
    const Words alwaysFirstShape(points.size, 0);
    return instanceOn(points, ports.geometries("in"), alwaysFirstShape);
}

NodeType geoInstanceNode() {
    NodeType node = declareNode("geo.instance", /*version=*/1);
    node.spec.doc =
        "Copies a model onto points, placed by their `position`, `rotation` and `scale`. The instances keep all their "
        "attributes. Paths and points are copied for real, and take those attributes of their point that they lack.";

    node.addPort(port::value("in", holds::geometry, "The model, or some paths or points."));
    node.addPort(instanceOnPort());

    node.spec.makes = holds::instances;
    node.spec.keepsLooseParts = true;
    node.cook = cookGeoInstance;
    return node;
}

Value cookGeoPick(const Ports& ports) {
    const Attributes points = loosePoints(ports.geometry("on"));
    const Column choices = ports.code("which").evaluate(points);
    return instanceOn(points, ports.geometries("in"), choices.components[0]);
}

NodeType geoPickNode() {
    NodeType node = declareNode("geo.pick", /*version=*/2);
    node.spec.doc = "As `geo.instance`, with one of several models for each point.";

    node.addPort(port::values("in", holds::model, "The models."));
    node.addPort(instanceOnPort());
    node.addPort(
        port::expression("which", Type::Int, "A place in `in`, from 0. It wraps around, so `id` takes turns."));

    node.spec.makes = holds::instances;
    node.cook = cookGeoPick;
    return node;
}

Value cookGeoRealize(const Ports& ports) {
    Geometry geometry = ports.geometry("in");
    geometry.mesh = realize(geometry);
    geometry.instances.reset();
    return geometry;
}

NodeType geoRealizeNode() {
    NodeType node = declareNode("geo.realize", /*version=*/1);
    node.spec.doc =
        "Turns instances into one mesh. An instance's `color` multiplies that of its vertices, and they take those of "
        "its other attributes that they lack, but for its placement and `id`.";

    node.addPort(port::value("in", holds::model, "The instances."));

    node.spec.makes = holds::mesh;
    node.cook = cookGeoRealize;
    return node;
}

}  // namespace

std::vector<NodeType> instanceNodes() { return {geoInstanceNode(), geoPickNode(), geoRealizeNode()}; }

}  // namespace kiln
