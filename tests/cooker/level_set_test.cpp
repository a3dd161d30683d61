// Tests level sets: their booleans, offsets and meshes, and reading them from .vdb files.
#include <fmt/printf.h>

#include <numbers>

#include "ops/volume/vdb_grids.h"
#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;
using std::numbers::pi;

/// The level sets `ball` and `other` are unit balls 1 m apart. `box` is a 2 m cube that stands on the origin.
const std::string levelSetSolids = R"(
    "sphere": { "op": "mesh.sphere", "radius": 1, "segments": 96, "rings": 48 },
    "ball": { "op": "sdf.from_mesh", "in": "@sphere", "voxel": 0.04 },
    "spot": { "op": "points.grid", "count": 1 },
    "aside": { "op": "geo.set", "in": "@spot", "code": "position.x = 1; size = 2" },
    "other": { "op": "sdf.from_points", "in": "@aside", "voxel": 0.06 },
    "cube": { "op": "mesh.cube", "size": 2 },
    "raised": { "op": "geo.transform", "in": "@cube", "translate": [0, 1, 0] },
    "box": { "op": "sdf.from_mesh", "in": "@raised", "voxel": 0.04 },)";

/// Meshes the level set of a node with these ports, checks that the mesh is closed, and returns its volume.
double meshedVolume(const std::string& ports) {
    constexpr const char* nodes = R"(
        "set": { %s },
        "out": { "op": "sdf.mesh", "in": "@set" })";
    const Surface surface(*cookNodes(levelSetSolids + fmt::sprintf(nodes, ports)));
    CHECK_MESSAGE(surface.openEdges() == 0, ports);
    return surface.volume();
}

double combinedVolume(const std::string& parts, const std::string& mode) {
    return meshedVolume(fmt::sprintf(R"("op": "sdf.combine", "in": [%s], "mode": "%s")", parts, mode));
}

/// Matches numbers that differ from the value by less than a share of it, however small the value is.
Approx roughly(double value, double share = 0.02) { return Approx(value).scale(0).epsilon(share); }

/// The level set of a unit ball around (5, 0, 0).
VdbGrid ballGrid() {
    constexpr float band = 0.3F;
    std::vector<ivec3> bricks;
    std::vector<float> distances;
    forEachPlace(ivec3(-2), ivec3(1), [&](ivec3 brick) {
        const ivec3 firstCell = brick * 8;
        bricks.push_back(firstCell);
        for (std::size_t index = 0; index < brickCells; ++index) {
            const vec3 cell(cellOfBrick(firstCell, index));
            const float distance = glm::length(cell) / 10 - 1;
            distances.push_back(std::clamp(distance, -band, band));
        }
    });
    return {.name = "surface",
            .cell = 0.1F,
            .origin = {5, 0, 0},
            .band = band,
            .bricks = bricks,
            .components = {distances}};
}

/// One brick, in which each component of each cell has the same value.
VdbGrid uniformGrid(const std::string& name, ivec3 firstCell, std::size_t componentCount, float value) {
    const std::vector<float> values(brickCells, value);
    const std::vector<std::vector<float>> components(componentCount, values);
    return {.name = name, .cell = 0.5F, .origin = vec3(0), .band = 0, .bricks = {firstCell}, .components = components};
}

std::string vdbFileOf(const VdbGrid& first, const VdbGrid& second) {
    const std::string fileId(32, 'a');
    return openVdb().write(std::array{first, second}, fileId, 0);
}

bool cookLoadsOpenVdb(const Project& project, const std::string& graphFile) {
    const Run run = project.run("LD_DEBUG=files " + program() + " cook " + graphFile);
    return contains(run.err, "libopenvdb");
}

}  // namespace

TEST_CASE("booleans of spheres and boxes are watertight, and have their closed-form volumes") {
    const double ball = 4 * pi / 3;
    const double lens = 5 * pi / 12;

    CHECK(combinedVolume(R"("@ball", "@other")", "union") == roughly(2 * ball - lens));
    CHECK(combinedVolume(R"("@ball", "@other")", "subtract") == roughly(ball - lens));
    CHECK(combinedVolume(R"("@ball", "@other")", "intersect") == roughly(lens));
    CHECK(combinedVolume(R"("@box", "@ball")", "union") == roughly(8 + ball / 2));
    CHECK(combinedVolume(R"("@box", "@ball")", "subtract") == roughly(8 - ball / 2));
    CHECK(combinedVolume(R"("@box", "@ball", "@other")", "intersect") == roughly(lens / 2));
    CHECK(combinedVolume(R"("@ball", "@ball")", "subtract") == 0);

    const double melted = meshedVolume(R"("op": "sdf.combine", "in": ["@ball", "@other"], "blend": 0.4)");
    CHECK(melted > 2 * ball - lens + 0.1);
    CHECK(melted < 2 * ball);
}

TEST_CASE("level sets grow, shrink, smooth, are displaced, and come from expressions") {
    // A grown box is the box, six slabs, twelve quarter cylinders and eight eighths of a ball.
    const double grownBox = meshedVolume(R"("op": "sdf.offset", "in": "@box", "distance": 0.3)");
    CHECK(grownBox == roughly(8 + 24 * 0.3 + 6 * pi * 0.09 + 4 * pi * 0.009));
    CHECK(meshedVolume(R"("op": "sdf.offset", "in": "@ball", "distance": -0.5)") == roughly(pi / 6));

    // The reach limits the displacement, so the radius becomes 1.2.
    const double displaced = meshedVolume(
        R"x("op": "sdf.displace", "in": "@ball", "amount": "9 * dot(normal, normalize(position))", "reach": 0.2)x");
    CHECK(displaced == roughly(4 * pi / 3 * 1.728));

    const double smooth = meshedVolume(R"("op": "sdf.smooth", "in": "@box", "steps": 8)");
    CHECK(smooth < 7.95);
    CHECK(smooth > 7.5);

    const double torus = meshedVolume(R"x("op": "sdf.expression", "voxel": 0.03,
        "distance": "length(vec2(length(position.xz) - 0.6, position.y)) - 0.3")x");
    CHECK(torus == roughly(2 * pi * pi * 0.6 * 0.09));

    // The node's box closes a half-space, and a surface that jumps between two bricks is still found.
    const double halfSpace =
        meshedVolume(R"("op": "sdf.expression", "distance": "position.y < -0.01 ? -99 : 99", "size": 4)");
    CHECK(halfSpace == roughly(32, 0.03));

    const auto sampled = cookNodes(levelSetSolids + R"x(
        "out": { "op": "geo.set", "in": "@spot",
                 "code": "height = sample(@ball, vec3(0.05, 0.93, 0)); size = sample(@ball, position).distance" })x");
    CHECK(sampled->points.floats("height")[0] == Approx(-0.0687).epsilon(0.002));
}

TEST_CASE("a meshed level set keeps its materials and its sharp edges, with few triangles where it is flat") {
    constexpr const char* wall = R"(
        "block": { "op": "mesh.cube", "size": [2.03, 1.51, 0.47] },
        "brick": { "op": "mesh.material", "in": "@block", "name": "brick" },
        "hole": { "op": "mesh.cube", "size": [0.61, 0.73, 2] },
        "plaster": { "op": "mesh.material", "in": "@hole", "name": "plaster" },
        "a": { "op": "sdf.from_mesh", "in": "@brick" },
        "b": { "op": "sdf.from_mesh", "in": "@plaster" },
        "cut": { "op": "sdf.combine", "in": ["@a", "@b"], "mode": "subtract" },
        "out": { "op": "sdf.mesh", "in": "@cut", "adaptivity": %s })";
    constexpr double thickness = 0.47;
    constexpr double faceArea = 2.03 * 1.51 - 0.61 * 0.73;
    constexpr double outerRimArea = 2 * thickness * (2.03 + 1.51);
    constexpr double holeRimArea = 2 * thickness * (0.61 + 0.73);

    const Project project;
    const Cooked fine = project.cook(graphOf(fmt::sprintf(wall, "0")));
    const auto frame = fine.frame();
    const Surface surface(*frame);
    CHECK(surface.eulerNumber() == 0);
    CHECK(surface.volume() == roughly(faceArea * thickness, 0.0005));
    CHECK(surface.area() == roughly(2 * faceArea + outerRimArea + holeRimArea, 0.002));

    const runtime::Mesh& mesh = frame->shapes[0].mesh;
    REQUIRE(mesh.parts.size() == 2);

    const runtime::Part& plaster = mesh.parts[1];
    CHECK(fine.output().materials[plaster.material].name == "plaster");

    runtime::Frame plasterOnly = *frame;
    plasterOnly.shapes[0].mesh.indexBytes = mesh.indexBytes.subspan(plaster.firstIndex * mesh.indexSize);
    plasterOnly.shapes[0].mesh.parts = {{.material = 0, .firstIndex = 0, .indexCount = plaster.indexCount}};
    CHECK(Surface(plasterOnly).area() == roughly(holeRimArea));

    const Cooked adaptive = project.cook(graphOf(fmt::sprintf(wall, "0.1")));
    const Surface coarse(*adaptive.frame());
    CHECK(coarse.triangles.size() < surface.triangles.size() / 2);
    CHECK(coarse.openEdges() == 0);
    CHECK(coarse.volume() == roughly(surface.volume(), 0.005));
}

TEST_CASE("a .vdb file gives a level set or layers, and a broken one is placed") {
    const Project project;
    const VdbGrid fog = uniformGrid("density", {8, 0, -8}, /*componentCount=*/1, 0.25F);
    const VdbGrid wind = uniformGrid("velocity", {0, 0, 0}, /*componentCount=*/3, 2.0F);
    const std::string file = vdbFileOf(fog, ballGrid());
    project.write("both.vdb", file);
    project.write("fog.vdb", vdbFileOf(fog, wind));

    const Cooked meshed = project.cook(graphOf(R"(
        "in": { "op": "volume.import", "file": "both.vdb" },
        "out": { "op": "sdf.mesh", "in": "@in" })"));
    const Surface surface(*meshed.frame());
    CHECK(surface.volume() == roughly(4 * pi / 3));
    CHECK(surface.max.x == roughly(6, 0.01));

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
    const std::vector<std::string> hugeGrids{
        R"("op": "sdf.from_mesh", "in": "@cube", "voxel": 1e-5)",
        R"("op": "sdf.expression", "distance": 1, "voxel": 1e-4)",
        R"("op": "voxels.grid", "size": 100000)",
        R"("op": "voxels.from", "in": "@cube", "cell": 1e-5)",
        R"("op": "smoke.simulate", "from": "@cube", "cell": 1e-3)",
    };
    for (const std::string& ports : hugeGrids) {
        const std::string nodes = fmt::sprintf(R"("cube": { "op": "mesh.cube" }, "out": { %s })", ports);
        project.write("g.procGraph", graphOf(nodes, /*outputKeys=*/"", timelineOf(1, 1)));
        const Run run = project.kiln("cook g.procGraph --max-memory 1G");
        CHECK(run.status == 1);
        CHECK_SAYS(run.err, "the limit (--max-memory)");
    }

    project.write("g.procGraph",
                  graphOf(R"("cube": { "op": "mesh.cube" }, "out": { "op": "sdf.from_mesh", "in": "@cube" })"));
    CHECK_FALSE(cookLoadsOpenVdb(project, example("boulder")));
    CHECK(cookLoadsOpenVdb(project, "g.procGraph"));

    // The second cook of the volume is a cache hit.
    CHECK_FALSE(cookLoadsOpenVdb(project, "g.procGraph"));
}

TEST_CASE("a hollow solid stays hollow when it is made from a mesh, grown or combined") {
    constexpr const char* nodes = R"(
        "outer": { "op": "mesh.cube", "size": 2 },
        "inner": { "op": "mesh.cube" },
        "cavity": { "op": "mesh.flip", "in": "@inner" },
        "shell": { "op": "geo.merge", "in": ["@outer", "@cavity"] },
        "set": { "op": "sdf.from_mesh", "in": "@shell" },
        "grown": { "op": "sdf.offset", "in": "@set", "distance": -0.1 },
        "melted": { "op": "sdf.combine", "in": ["@set", "@set"], "blend": 0.01 },
        "out": { "op": "sdf.mesh", "in": "%s" })";
    const auto volumeOfNode = [&](const char* node) { return Surface(*cookNodes(fmt::sprintf(nodes, node))).volume(); };
    CHECK(volumeOfNode("@set") == roughly(7));
    CHECK(volumeOfNode("@melted") == roughly(7));

    constexpr double shrunkOuterVolume = 5.832;
    constexpr double grownCavityVolume = 1 + 0.6 + 0.03 * pi + 0.004 * pi / 3;
    CHECK(volumeOfNode("@grown") == roughly(shrunkOuterVolume - grownCavityVolume));
}

TEST_CASE("an open mesh gives a warning, which comes back with a stored node that was made from it") {
    const Project project;
    constexpr const char* nodes = R"x(
        "sheet": { "op": "mesh.grid" },
        "set": { "op": "sdf.from_mesh", "in": "@sheet" },
        "flat": { "op": "terrain.grid", "size": 8 },
        "land": { "op": "geo.set", "in": "@flat", "code": "height = sample(@set, position)" },
        "worn": { "op": "terrain.erode", "in": "@land", "steps": 1 },
        "out": { "op": "geo.set", "in": "@worn", "code": "size = %d" })x";
    const Cooked first = project.cook(graphOf(fmt::sprintf(nodes, 1)));
    CHECK_SAYS(first.warnings, "the mesh is open");

    const Cooked again = project.cook(graphOf(fmt::sprintf(nodes, 2)));
    CHECK(again.ran == std::vector<std::string>{"out"});
    CHECK_SAYS(again.warnings, "the mesh is open");
}

}  // namespace kiln::test
