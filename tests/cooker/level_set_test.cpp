#include <numbers>

#include "ops/volume/vdb_grids.h"
#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;
using std::numbers::pi;

constexpr auto solids =
    R"x("sphere": { "op": "mesh.sphere", "radius": 1, "segments": 96, "rings": 48 }, "ball": { "op": "sdf.from_mesh", "in": "@sphere", "voxel": 0.04 },
    "spot": { "op": "points.grid", "count": 1 }, "aside": { "op": "geo.set", "in": "@spot", "code": "position.x = 1; size = 2" },
    "other": { "op": "sdf.from_points", "in": "@aside", "voxel": 0.06 },
    "cube": { "op": "mesh.cube", "size": 2 }, "raised": { "op": "geo.transform", "in": "@cube", "translate": [0, 1, 0] },
    "box": { "op": "sdf.from_mesh", "in": "@raised", "voxel": 0.04 },)x";

double volumeOf(const std::string& ports, const std::string& meshing = "") {
    const test::Surface surface(
        *cookNodes(solids + (R"("set": {)" + ports + R"(}, "out": { "op": "sdf.mesh", "in": "@set")") + meshing + "}"));
    CHECK_MESSAGE(surface.openEdges() == 0, ports);
    return surface.volume();
}

auto within(double value, double share = 0.02) { return Approx(value).scale(0).epsilon(share); }

}  // namespace

TEST_CASE("booleans of spheres and boxes are watertight, and have their closed-form volumes") {
    const double ball = 4 * pi / 3;
    const double lens = 5 * pi / 12;
    const auto combined = [](const std::string& parts, const std::string& mode) {
        return volumeOf(R"("op": "sdf.combine", "in": [)" + parts + R"(], "mode": ")" + mode + '"');
    };
    CHECK(combined(R"("@ball", "@other")", "union") == within(2 * ball - lens));
    CHECK(combined(R"("@ball", "@other")", "subtract") == within(ball - lens));
    CHECK(combined(R"("@ball", "@other")", "intersect") == within(lens));
    CHECK(combined(R"("@box", "@ball")", "union") == within(8 + ball / 2));
    CHECK(combined(R"("@box", "@ball")", "subtract") == within(8 - ball / 2));
    CHECK(combined(R"("@box", "@ball", "@other")", "intersect") == within(lens / 2));
    CHECK(combined(R"("@ball", "@ball")", "subtract") == 0);
    const double melted = volumeOf(R"("op": "sdf.combine", "in": ["@ball", "@other"], "blend": 0.4)");
    CHECK(melted > 2 * ball - lens + 0.1);
    CHECK(melted < 2 * ball);
}

TEST_CASE("level sets grow, shrink, smooth, are displaced, and come from expressions") {
    CHECK(volumeOf(R"("op": "sdf.offset", "in": "@box", "distance": 0.3)") ==
          within(8 + 24 * 0.3 + 6 * pi * 0.09 + 4 * pi * 0.009));
    CHECK(volumeOf(R"("op": "sdf.offset", "in": "@ball", "distance": -0.5)") == within(pi / 6));
    CHECK(
        volumeOf(
            R"x("op": "sdf.displace", "in": "@ball", "amount": "9 * dot(normal, normalize(position))", "reach": 0.2)x") ==
        within(4 * pi / 3 * 1.728));
    const double smooth = volumeOf(R"("op": "sdf.smooth", "in": "@box", "steps": 8)");
    CHECK(smooth < 7.95);
    CHECK(smooth > 7.5);
    CHECK(
        volumeOf(
            R"x("op": "sdf.expression", "distance": "length(vec2(length(position.xz) - 0.6, position.y)) - 0.3", "voxel": 0.03)x") ==
        within(2 * pi * pi * 0.6 * 0.09));
    // The box closes it, and a step between two bricks is found.
    CHECK(volumeOf(R"("op": "sdf.expression", "distance": "position.y < -0.01 ? -99 : 99", "size": 4)") ==
          within(32, 0.03));
    CHECK(
        cookNodes(
            solids +
            std::string(
                R"x("out": { "op": "geo.set", "in": "@spot", "code": "height = sample(@ball, vec3(0.05, 0.93, 0)); size = sample(@ball, position).distance" })x"))
            ->points.floats("height")[0] == Approx(-0.0687).epsilon(0.002));
}

TEST_CASE("a meshed level set keeps its materials and its sharp edges, with few triangles where it is flat") {
    const std::string wall =
        R"x("block": { "op": "mesh.cube", "size": [2.03, 1.51, 0.47] }, "brick": { "op": "mesh.material", "in": "@block", "name": "brick" },
        "hole": { "op": "mesh.cube", "size": [0.61, 0.73, 2] }, "plaster": { "op": "mesh.material", "in": "@hole", "name": "plaster" },
        "a": { "op": "sdf.from_mesh", "in": "@brick" }, "b": { "op": "sdf.from_mesh", "in": "@plaster" },
        "cut": { "op": "sdf.combine", "in": ["@a", "@b"], "mode": "subtract" }, "out": { "op": "sdf.mesh", "in": "@cut", "adaptivity": )x";
    const Project project;
    const Cooked fine = project.cook(graphOf(wall + "0 }"));
    const test::Surface surface(*fine.frame());
    CHECK(surface.eulerNumber() == 0);
    CHECK(surface.volume() == within((2.03 * 1.51 - 0.61 * 0.73) * 0.47, 0.0005));
    CHECK(surface.area() == within(2 * (2.03 * 1.51 - 0.61 * 0.73) + 2 * 0.47 * (2.03 + 1.51 + 0.61 + 0.73), 0.002));
    const runtime::Mesh& mesh = fine.frame()->shapes[0].mesh;
    REQUIRE(mesh.parts.size() == 2);
    CHECK(fine.output().materials[mesh.parts[1].material].name == "plaster");
    runtime::Frame revealOnly = *fine.frame();
    revealOnly.shapes[0].mesh.indexBytes = mesh.indexBytes.subspan(mesh.parts[1].firstIndex * mesh.indexSize);
    revealOnly.shapes[0].mesh.parts = {{0, 0, mesh.parts[1].indexCount}};
    const test::Surface reveal(revealOnly);
    CHECK(reveal.area() == within(2 * 0.47 * (0.61 + 0.73)));
    const test::Surface coarse(*project.cook(graphOf(wall + "0.1 }")).frame());
    CHECK(coarse.triangles.size() < surface.triangles.size() / 2);
    CHECK(coarse.openEdges() == 0);
    CHECK(coarse.volume() == within(surface.volume(), 0.005));
}

TEST_CASE("a .vdb file gives a level set or layers, and a broken one is placed") {
    const Project project;
    VdbGrid ball{"surface", 0.1F, {5, 0, 0}, 0.3F, {}, {{}}};
    VdbGrid fog{"density", 0.5F, vec3(0), 0, {{8, 0, -8}}, {std::vector(brickCells, 0.25F)}};
    VdbGrid wind{"velocity", 0.5F, vec3(0), 0, {{0, 0, 0}}, std::vector(3, std::vector(brickCells, 2.0F))};
    forEachPlace(ivec3(-2), ivec3(1), [&](ivec3 brick) {
        ball.bricks.push_back(brick * 8);
        for (std::size_t index = 0; index < brickCells; ++index) {
            ball.components[0].push_back(
                std::clamp(glm::length(vec3(cellOfBrick(brick * 8, index))) / 10 - 1, -0.3F, 0.3F));
        }
    });
    const std::string file = openVdb().write(std::array{fog, ball}, std::string(32, 'a'), 0);
    project.write("both.vdb", file);
    project.write("fog.vdb", openVdb().write(std::array{fog, wind}, std::string(32, 'a'), 0));
    const test::Surface surface(
        *project
             .cook(graphOf(
                 R"("in": { "op": "volume.import", "file": "both.vdb" }, "out": { "op": "sdf.mesh", "in": "@in" })"))
             .frame());
    CHECK(surface.volume() == within(4 * pi / 3));
    CHECK(surface.max.x == within(6, 0.01));
    const auto layers = project.cook(graphOf(R"("out": { "op": "volume.import", "file": "fog.vdb" })")).frame();
    CHECK(std::ranges::equal(layers->bricks, std::vector<runtime::Cell>{{8, 0, -8}, {0, 0, 0}}));
    CHECK(layers->cells.floats("density")[511] == 0.25F);
    CHECK(layers->cells.floats("velocity").back() == 2);
    CHECK_SAYS(project.errors(graphOf(R"("out": { "op": "volume.import", "file": "both.vdb", "grid": "densty" })")),
               "did you mean `density`?");
    for (std::size_t size = 0; size < file.size(); size += file.size() / 23) {
        project.write("cut.vdb", file.substr(0, size));
        CHECK_SAYS(project.errors(graphOf(R"("out": { "op": "volume.import", "file": "cut.vdb" })")),
                   "cannot read the file");
    }
}

TEST_CASE("a grid too large for memory is refused before it is allocated, and only a volume loads OpenVDB") {
    const Project project;
    for (const std::string node :
         {R"("op": "sdf.from_mesh", "in": "@cube", "voxel": 1e-5)",
          R"("op": "sdf.expression", "distance": 1, "voxel": 1e-4)", R"("op": "voxels.grid", "size": 100000)",
          R"("op": "voxels.from", "in": "@cube", "cell": 1e-5)",
          R"("op": "smoke.simulate", "from": "@cube", "cell": 1e-3)"}) {
        project.write("g.procGraph", graphOf(R"("cube": { "op": "mesh.cube" }, "out": {)" + node + "}", "",
                                             R"("timeline": { "fps": 1, "frames": 1 })"));
        const Run run = project.kiln("cook g.procGraph --max-memory 1G");
        CHECK(run.status == 1);
        CHECK_SAYS(run.err, "the limit (--max-memory)");
    }
    project.write("g.procGraph",
                  graphOf(R"("cube": { "op": "mesh.cube" }, "out": { "op": "sdf.from_mesh", "in": "@cube" })"));
    const auto loadsIt = [&](const std::string& graph) {
        return contains(shell("LD_DEBUG=files " + program() + " cook " + graph, project.path()).err, "libopenvdb");
    };
    CHECK_FALSE(loadsIt(example("boulder")));
    CHECK(loadsIt("g.procGraph"));
    CHECK_FALSE(loadsIt("g.procGraph"));
}

TEST_CASE("a hollow solid stays hollow when it is made from a mesh, grown or combined") {
    const std::string hollow = R"("outer": { "op": "mesh.cube", "size": 2 }, "inner": { "op": "mesh.cube" },
        "cavity": { "op": "mesh.flip", "in": "@inner" }, "shell": { "op": "geo.merge", "in": ["@outer", "@cavity"] },
        "set": { "op": "sdf.from_mesh", "in": "@shell" }, "grown": { "op": "sdf.offset", "in": "@set", "distance": -0.1 },
        "melted": { "op": "sdf.combine", "in": ["@set", "@set"], "blend": 0.01 }, "out": { "op": "sdf.mesh", "in": )";
    CHECK(test::Surface(*cookNodes(hollow + R"("@set" })")).volume() == within(7));
    CHECK(test::Surface(*cookNodes(hollow + R"("@melted" })")).volume() == within(7));
    CHECK(test::Surface(*cookNodes(hollow + R"("@grown" })")).volume() ==
          within(5.832 - (1 + 0.6 + 0.03 * pi + 0.004 * pi / 3)));
}

TEST_CASE("an open mesh gives a warning, which comes back with a stored node that was made from it") {
    const Project project;
    const auto withSize = [](const std::string& size) {
        return graphOf(
            R"x("sheet": { "op": "mesh.grid" }, "set": { "op": "sdf.from_mesh", "in": "@sheet" }, "flat": { "op": "terrain.grid", "size": 8 },
            "land": { "op": "geo.set", "in": "@flat", "code": "height = sample(@set, position)" }, "worn": { "op": "terrain.erode", "in": "@land", "steps": 1 },
            "out": { "op": "geo.set", "in": "@worn", "code": "size = )x" +
            size + "\" }");
    };
    CHECK_SAYS(project.cook(withSize("1")).warnings, "the mesh is open");
    const Cooked again = project.cook(withSize("2"));
    CHECK(again.ran == std::vector<std::string>{"out"});
    CHECK_SAYS(again.warnings, "the mesh is open");
}

}  // namespace kiln::test
