// Tests ops that a program adds to its session.
#include "support/sessions.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

/// A tetrahedron with a corner at the origin and three edges of length `side` along the axes.
OwnGeometry ownTetrahedron(const OwnArguments& arguments) {
    const auto side = static_cast<float>(arguments.params.at("side").numbers[0]);
    OwnGeometry mesh;
    mesh.attributes["position"] = {runtime::ColumnType::Vec3, {0, 0, 0, side, 0, 0, 0, side, 0, 0, 0, side}};
    mesh.attributes["corner"] = {.type = runtime::ColumnType::Int, .ints = {0, 1, 2, 3}};
    mesh.indices = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
    return mesh;
}

OwnNode tetrahedronNode() {
    OwnNode node;
    node.op = "test.tetrahedron";
    node.params = {{.declaration = {.name = "side", .defaultValue = 1, .min = 0}}};
    node.cook = ownTetrahedron;
    return node;
}

/// The errors of cooking the tetrahedron after `spoil` has changed it.
std::string errorsOfSpoiledResult(const std::function<void(OwnGeometry&)>& spoil) {
    const Project project;
    project.write("g.procGraph", graphOf(R"("out": { "op": "test.tetrahedron" })"));
    OwnNode node = tetrahedronNode();
    node.cook = [&](const OwnArguments& arguments) {
        OwnGeometry mesh = ownTetrahedron(arguments);
        spoil(mesh);
        return mesh;
    };
    Session session(project.path());
    REQUIRE(session.addNode(node).ok());
    const CookedVariant cooked = session.cook("g");
    CHECK_FALSE(cooked.ok);
    return printedMessages(cooked.messages);
}

}  // namespace

TEST_CASE("an own op takes expressions, feeds other nodes, and belongs to its session alone") {
    const Project project;
    project.write("g.procGraph", graphOf(R"(
        "shape": { "op": "test.tetrahedron", "side": "1 + 2" },
        "out": { "op": "geo.set", "in": "@shape", "code": "position.y *= corner == 2 ? 2 : 1" })"));
    Session session(project.path());
    REQUIRE(session.addNode(tetrahedronNode()).ok());

    const CookedVariant cooked = cookIn(session, "g");
    CHECK(Surface(*frameOf(*cooked.load(), "out")).volume() == doctest::Approx(3.0 * 6 * 3 / 6));
    CHECK_SAYS(printedMessages(Session(project.path()).cook("g").messages), "test.tetrahedron");

    project.write("g.procGraph", graphOf(R"("out": { "op": "test.tetrahedron", "side": -1 })"));
    CHECK_SAYS(printedMessages(session.cook("g").messages), "at least 0");
}

TEST_CASE("an own op keeps the materials of its input") {
    const Project project;
    project.write("g.procGraph", graphOf(R"(
        "box": { "op": "mesh.cube" },
        "painted": { "op": "mesh.material", "in": "@box", "name": "lid", "where": "normal.y > 0.5" },
        "out": { "op": "test.count", "in": "@painted" })"));
    Session session(project.path());
    REQUIRE(session.addNode(countingNode(OwnNode::Kind::Mesh, std::make_shared<std::atomic<int>>())).ok());
    const CookedVariant throughOwnOp = cookIn(session, "g");

    project.write("g.procGraph", replaceAll(project.read("g.procGraph"), "test.count", "geo.set"));
    CHECK(throughOwnOp.digest == cookIn(session, "g").digest);
}

TEST_CASE("what an own op gets wrong is an error at its node") {
    CHECK_SAYS(errorsOfSpoiledResult([](OwnGeometry& mesh) { mesh.indices[0] = 4; }),
               "g.procGraph:2:11: error: node `out`: it made the index 4, but only 4 vertices");
    CHECK_SAYS(errorsOfSpoiledResult([](OwnGeometry& mesh) { mesh.indices.pop_back(); }), "each triangle needs three");
    CHECK_SAYS(errorsOfSpoiledResult([](OwnGeometry& mesh) { mesh.attributes.erase("position"); }), "no `position`");
    CHECK_SAYS(errorsOfSpoiledResult([](OwnGeometry& mesh) { mesh.attributes["corner"].ints.pop_back(); }),
               "3 numbers for `corner`, but 4 elements need 4");
    CHECK_SAYS(errorsOfSpoiledResult([](OwnGeometry& mesh) { mesh.attributes["position"].floats[4] = NAN; }),
               "`position.y` of element 1 is NaN");
    CHECK_SAYS(errorsOfSpoiledResult([](OwnGeometry& mesh) { mesh.triangleMaterials = {0, 0, 1, 0}; }), "material 1");
    CHECK_SAYS(errorsOfSpoiledResult([](OwnGeometry&) { throw std::runtime_error("no licence"); }),
               "node `out`: no licence");
}

TEST_CASE("an own op that is declared wrongly is refused") {
    const auto refusalOf = [](const std::string& op, const std::string& portName) {
        OwnNode node = tetrahedronNode();
        node.op = op;
        node.params[0].declaration.name = portName;
        return printedMessages(Session().addNode(node).messages);
    };
    CHECK_SAYS(refusalOf("mesh.cube", "side"), "there is already an op `mesh.cube`");
    CHECK_SAYS(refusalOf("twist", "side"), "`twist` is no name for an op");
    CHECK_SAYS(refusalOf("test.twist", "op"), "cannot have a port named `op`");
}

TEST_CASE("the sample program's twist runs alone for each new angle") {
    const Project project;
    project.write("column.procGraph", graphOf(R"(
        "column": { "op": "mesh.cube", "size": [1, 3, 1] },
        "dense": { "op": "mesh.subdivide", "in": "@column" },
        "out": { "op": "studio.twist", "in": "@dense", "degrees": "$twist" })",
                                              /*outputKeys=*/"", R"("inputs": { "twist": { "type": "float" } })"));
    const Run run = project.run(program("own_node") + " . column 30 60 30");
    CHECK(run.out == "30 degrees ran: column dense out\n60 degrees ran: out\n30 degrees ran:\n");
}

}  // namespace kiln::test
