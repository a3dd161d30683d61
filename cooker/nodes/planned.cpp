#include "nodes/planned.h"

#include <fmt/core.h>

#include "nodes/empty_value.h"
#include "ops/faces/face_code.h"
#include "ops/geo/own_bakes.h"
#include "ops/mesh/builder.h"
#include "ops/mesh/select.h"

namespace kiln {
namespace {

NodeType roundKeeperNode() {
    NodeType node = declareNode("round", /*version=*/1);
    node.addPort(port::value("in", holds::anything, "What the round made."));
    node.cook = [](const Ports& ports) { return ports.value("in"); };
    node.isStored = true;
    return node;
}

NodeType itemStandInNode() {
    NodeType node = declareNode("item", /*version=*/1);
    node.addPort(overItemsPort());
    node.addPort(itemKindPort());
    node.addPort(port::integer("depth", "How many such calls this one is within, which tells their items apart."));
    node.spec.kind = graphs::NodeKind::Item;
    return node;
}

NodeType itemMergerNode() {
    NodeType node = declareNode("items", /*version=*/2);
    node.addPort(overItemsPort());
    node.addPort(itemKindPort());
    node.addPort(PortSpec{"work", PortType::With, "What is run for each item."});
    for (const PortSpec& ofEmptyValue : emptyValueMaker().spec.ports) {
        node.addPort(ofEmptyValue);
    }
    node.spec.kind = graphs::NodeKind::Items;
    return node;
}

Value cookFaceTable(const Ports& ports) {
    const Value& value = ports.value("in");
    if ((value.contents() & holds::model) == 0) {
        throw CookError("only a mesh has faces, and this is " + graphs::describeContents(value.contents()));
    }

    const std::vector<const Geometry*> shapes = shapesIn(*value.geometry());
    const std::size_t shape = ports.count("shape");
    if (shape >= shapes.size()) {
        throw CookError(fmt::format("there is no shape {}; the last is {}", shape, shapes.size() - 1));
    }
    if (!shapes[shape]->mesh && shapes.size() > 1) {
        throw CookError(fmt::format("shape {} has only instances, and so no faces", shape),
                        fmt::format("pick one of the shapes 1 to {} with --shape", shapes.size() - 1));
    }

    // The loader orders a sequence's rows by `id`, so a face's own `id` would shuffle them.
    Attributes faces = tableOfFaces(shapes[shape]->mesh.value_or(emptyMesh()));
    if (faces.has("id")) {
        faces.columns[std::string(renamedFaceId)] = faces.at("id");
        faces.columns.erase("id");
    }
    return faces;
}

NodeType faceTableNode() {
    NodeType node = declareNode("faces", /*version=*/1);
    node.addPort(port::value("in", holds::anything, "The model."));
    node.addPort(port::integer("shape", "0 is the model's root."));
    node.spec.makes = holds::points;
    node.cook = cookFaceTable;
    return node;
}

Value cookVertexMark(const Ports& ports) {
    return mapMeshes(ports.geometry("in"), [&](Mesh mesh) {
        mesh.vertices.columns[ports.text("to")] = evaluateOnVertices(mesh, ports.code("lock"));
        return mesh;
    });
}

NodeType vertexMarkerNode() {
    NodeType node = declareNode("lock", /*version=*/1);
    node.addPort(port::value("in", holds::model, "The model."));
    node.addPort(port::expression("lock", Type::Bool, "For each vertex."));
    node.addPort(PortSpec{"to", PortType::Text, "The attribute."});
    node.cook = cookVertexMark;
    return node;
}

Value cookOwnBakeMark(const Ports& ports) {
    if ((ports.value("in").contents() & holds::model) == 0) {
        return ports.value("in");
    }
    OwnBake ownBake{.settingsKey = ports.text("settings")};
    if (ports.has("collision")) {
        ownBake.collision = std::make_shared<const Geometry>(withoutOwnCollisions(ports.geometry("collision")));
    }
    return asModelWithOwnBake(ports.geometry("in"), std::move(ownBake));
}

NodeType ownBakeMarkerNode() {
    NodeType node = declareNode("bake", /*version=*/1);
    node.addPort(port::value("in", holds::anything, "The called output."));
    node.addPort(PortSpec{"settings", PortType::Text, "The key of that output's settings."});
    node.addPort(port::value("collision", holds::model, "Its collision.").optional());
    node.spec.makes = holds::instances;
    node.cook = cookOwnBakeMark;
    return node;
}

}  // namespace

const NodeType& ownBakeMarker() {
    static const NodeType type = ownBakeMarkerNode();
    return type;
}

const NodeType& vertexMarker() {
    static const NodeType type = vertexMarkerNode();
    return type;
}

PortSpec overItemsPort() {
    return port::value("over", holds::geometry, "Instead of `count`: geometry, for each item of which the graph runs.")
        .optional();
}

PortSpec itemKindPort() {
    return port::choice("each", {"pieces", "points"},
                        "The items. Pieces are a mesh's parts by `piece`, or else its connected parts, and each path, "
                        "point and instance. Points are the elements that `at` reads.")
        .fixed();
}

const NodeType& roundKeeper() {
    static const NodeType type = roundKeeperNode();
    return type;
}

const NodeType& itemStandIn() {
    static const NodeType type = itemStandInNode();
    return type;
}

const NodeType& itemMerger() {
    static const NodeType type = itemMergerNode();
    return type;
}

const NodeType& faceTableMaker() {
    static const NodeType type = faceTableNode();
    return type;
}

}  // namespace kiln
