// Tests making, meshing and storing voxels, and the import of .vox files.
#include <fmt/printf.h>

#include <map>
#include <numbers>

#include "runtime/bytes.h"
#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;
using runtime::Cell;

/// `full` is a ball of voxels with a radius of 10 cells.
const std::string voxelSources = R"x(
    "grid": { "op": "voxels.grid", "size": 24 },
    "sphere": { "op": "mesh.sphere", "radius": 1, "segments": 96, "rings": 48 },
    "cube": { "op": "mesh.cube" },
    "set": { "op": "sdf.expression", "distance": "length(position) - 1", "size": 3 },
    "spot": { "op": "points.grid", "count": 1 },
    "dot": { "op": "geo.set", "in": "@spot", "code": "size = 2; kind = 7" },
    "spark": { "op": "geo.set", "in": "@spot", "code": "position += 0.05; size = 0; tail = vec3(0.9, 0, 0)" },
    "full": { "op": "geo.set", "in": "@grid", "code": "slot = length(position) < 1 ? 1 : 0" },)x";

/// Counts the voxels with that slot which a node with these ports makes of `voxelSources`.
std::ptrdiff_t countVoxels(const std::string& ports, int slot = 1) {
    const auto frame = cookNodes(voxelSources + R"("out": {)" + ports + "}");
    return std::ranges::count(runtime::voxelsOf(*frame), slot, &runtime::Voxel::slot);
}

Cooked meshVoxelBlock(const Project& project, const std::string& code) {
    constexpr const char* nodes = R"(
        "grid": { "op": "voxels.grid", "size": [10, 6, 20], "cell": 1 },
        "set": { "op": "geo.set", "in": "@grid", "code": "%s" },
        "painted": { "op": "voxels.palette", "in": "@set", "colors": ["#f00", "#0f0"], "glow": [0, 3] },
        "out": { "op": "voxels.mesh", "in": "@painted" })";
    return project.cook(graphOf(fmt::sprintf(nodes, code)));
}

/// Random voxels that never change, and above them one voxel of slot 9 that is at (frame, 33, 2).
Cooked cookMovingVoxel(const Project& project, int frames) {
    const std::string nodes = R"x(
        "grid": { "op": "voxels.grid", "size": [45, 40, 40], "cell": 1, "center": [22.5, 20, 20] },
        "out": { "op": "geo.set", "in": "@grid",
                 "code": "slot = position.y < 30 ? 255 * rand(index) : floor(position) == vec3(frame, 33, 2) ? 9 : 0" })x";
    return project.cook(graphOf(nodes, /*outputKeys=*/"", loopingTimelineOf(10, frames)));
}

// The following functions build the parts of a MagicaVoxel file.

std::string voxWords(std::initializer_list<std::int32_t> values) {
    const auto bytes = std::as_bytes(std::span(values));
    return std::string(runtime::textOf(bytes));
}

std::string voxSizeOf(const std::string& bytes) { return voxWords({static_cast<std::int32_t>(bytes.size())}); }

/// One key and value of a dictionary.
std::string voxEntry(const std::string& key, const std::string& value) {
    return voxSizeOf(key) + key + voxSizeOf(value) + value;
}

std::string voxChunk(const std::string& kind, const std::string& body, const std::string& children = "") {
    return kind + voxSizeOf(body) + voxSizeOf(children) + body + children;
}

std::string voxFile(const std::string& chunks) {
    constexpr std::int32_t version = 150;
    return "VOX " + voxWords({version}) + voxChunk("MAIN", "", chunks);
}

/// A model with slot 1 at the origin, and slots 2, 3 and 4 along the file's X, Y and Z. A voxel's word is 0xSSZZYYXX.
std::string voxTripod() {
    const std::string voxels = voxWords({4, 0x01000000, 0x02000001, 0x03000300, 0x04050000});
    return voxChunk("SIZE", voxWords({2, 4, 6})) + voxChunk("XYZI", voxels);
}

/// A model of one voxel, with slot 9.
std::string voxDot() { return voxChunk("SIZE", voxWords({1, 1, 1})) + voxChunk("XYZI", voxWords({1, 0x09000000})); }

/// A transform node with one frame that holds the entry, and below it a shape node that shows the model.
std::string voxPlacedModel(int nodeId, int layer, const std::string& entry, int model) {
    const int shapeId = nodeId + 1;
    const std::string transform = voxWords({nodeId, 0, shapeId, -1, layer, 1, 1}) + entry;
    const std::string shape = voxWords({shapeId, 0, 1, model, 0});
    return voxChunk("nTRN", transform) + voxChunk("nSHP", shape);
}

/// The tripod is turned a quarter about the file's Z, a glowing dot is moved, and a second dot is on a hidden layer.
std::string voxScene() {
    std::string chunks = voxTripod() + voxDot();
    chunks += voxChunk("nTRN", voxWords({0, 0, 1, -1, -1, 1, 0}));
    chunks += voxChunk("nGRP", voxWords({1, 0, 3, 2, 4, 6}));
    chunks += voxPlacedModel(2, /*layer=*/0, voxEntry("_r", "17"), /*model=*/0);
    chunks += voxPlacedModel(4, /*layer=*/0, voxEntry("_t", "300 0 -3"), /*model=*/1);
    chunks += voxPlacedModel(6, /*layer=*/1, voxEntry("_t", "0 0 99"), /*model=*/1);
    chunks += voxChunk("LAYR", voxWords({1, 1}) + voxEntry("_hidden", "1") + voxWords({-1}));
    chunks += voxChunk("MATL", voxWords({9, 2}) + voxEntry("_type", "_emit") + voxEntry("_emit", "0.5"));
    return voxFile(chunks);
}

Cooked importVoxFile(const Project& project, const std::string& file, int frame = 0) {
    constexpr const char* node = R"("out": { "op": "voxels.import", "file": "m.vox", "cell": 1, "frame": %d })";
    project.write("m.vox", file);
    return project.cook(graphOf(fmt::sprintf(node, frame)));
}

std::map<int, Point> centresBySlot(const Cooked& cooked) {
    const runtime::Cells& cells = *cooked.output().cells;
    const Point corner(cells.corner[0], cells.corner[1], cells.corner[2]);
    std::map<int, Point> centres;
    for (const auto& [cell, slot] : runtime::voxelsOf(*cooked.frame())) {
        centres[slot] = corner + Point(cell[0], cell[1], cell[2]) + 0.5;
    }
    return centres;
}

}  // namespace

TEST_CASE("voxels come from code, meshes, points, streaks and volumes, and are carved and painted") {
    const double ball = 4 * std::numbers::pi / 3 * 1000;
    const auto whole = countVoxels(R"("op": "geo.set", "in": "@full")");
    CHECK(whole == Approx(ball).epsilon(0.02));
    CHECK(countVoxels(R"("op": "voxels.from", "in": "@sphere")") == Approx(ball).epsilon(0.02));
    CHECK(countVoxels(R"("op": "voxels.from", "in": "@set")") == Approx(ball).epsilon(0.02));
    CHECK(countVoxels(R"("op": "voxels.from", "in": "@dot", "slot": "kind")", 7) == whole);
    CHECK(countVoxels(R"("op": "voxels.from", "in": "@cube")") == 1000);
    CHECK(countVoxels(R"("op": "voxels.from", "in": "@cube", "solid": false)") == 1000 - 512);
    CHECK(countVoxels(R"("op": "voxels.stamp", "in": "@grid", "shape": "@spark")") == 1);
    CHECK(countVoxels(R"("op": "voxels.stamp", "in": "@grid", "shape": "@spark", "streaks": true)") == 10);
    CHECK(countVoxels(R"("op": "voxels.stamp", "in": "@full", "shape": "@cube", "mode": "carve")") == whole - 1000);

    const std::string paintUpperHalf =
        R"("op": "voxels.stamp", "in": "@full", "shape": "@set", "mode": "paint", "slot": "position.y > 0 ? 2 : 0")";
    CHECK(countVoxels(paintUpperHalf, /*slot=*/2) == Approx(ball / 2).epsilon(0.02));

    const std::string slotTooLarge = R"("out": { "op": "geo.set", "in": "@grid", "code": "slot = 256" })";
    CHECK_SAYS(Project().errors(graphOf(voxelSources + slotTooLarge)), "there is no slot 256");
}

TEST_CASE("greedy meshing gives the exact volume in few triangles, with the palette's colours and glow") {
    const Project project;
    const Cooked halves = meshVoxelBlock(project, "slot = position.z < 0 ? 1 : 2");
    CHECK(Surface(*halves.frame()).triangles.size() == 20);
    CHECK(Surface(*halves.frame()).volume() == Approx(1200));
    CHECK(halves.output().materials.at(1).emission == std::array<float, 3>{0, 3, 0});

    const Surface sponge(*meshVoxelBlock(project, "slot = index % 7 < 3 ? 0 : 1 + index % 2").frame());
    CHECK(sponge.volume() == Approx(684));
    CHECK(sponge.worstNormal == 1);
}

TEST_CASE("a voxel sequence stores only changed bricks, and gives each frame's dirty box") {
    const Project project;
    const auto bytesOfOneFrame = cookMovingVoxel(project, 1).output().levels[0].file.bytes;
    const auto bytesOfThirtyFrames = cookMovingVoxel(project, 30).output().levels[0].file.bytes;
    CHECK(bytesOfThirtyFrames < 1.2 * static_cast<double>(bytesOfOneFrame));

    const Cooked moving = cookMovingVoxel(project, 40);
    for (const int index : {39, 1, 32, 8}) {
        const auto frame = moving.frame(static_cast<std::size_t>(index));
        const Cell previousCell{index - 1, 33, 2};
        const Cell currentCell{index, 33, 2};
        CHECK(frame->dirty == runtime::CellBox{previousCell, currentCell});
        CHECK(std::ranges::count(runtime::voxelsOf(*frame), runtime::Voxel{currentCell, 9}) == 1);
    }

    auto effect = runtime::VoxelEffect::create(moving.asset, "out");
    const auto slotAt = [&](int x) {
        const std::size_t index = runtime::indexIn(effect->size(), {x, 33, 2});
        return effect->data()[index];
    };
    CHECK(effect->tick(0.05)->empty());
    CHECK(*effect->tick(0.05) == runtime::CellBox{{0, 33, 2}, {1, 33, 2}});
    CHECK(effect->tick(4.2)->max[1] == 33);
    CHECK(slotAt(3) == 9);
    CHECK(slotAt(1) == 0);
    CHECK(effect->reset());
    CHECK(slotAt(0) - slotAt(3) == 9);
}

TEST_CASE("a .vox file stands upright and is not mirrored, with its scene, frames and glow") {
    const Project project;
    const Cooked plain = importVoxFile(project, voxFile(voxTripod()));
    auto centres = centresBySlot(plain);
    const Point legAlongX = centres[2] - centres[1];
    const Point legAlongY = centres[3] - centres[1];
    const Point legAlongZ = centres[4] - centres[1];
    CHECK(centres[1] == Point(-0.5, 0.5, 1.5));
    CHECK(legAlongZ == Point(0, 5, 0));
    CHECK(glm::dot(glm::cross(legAlongX, legAlongY), legAlongZ) == 15);
    CHECK(plain.output().palette.at(6).color == std::array<float, 4>{1, 1, 0, 1});

    // Without a scene, the models are the frames of an animation.
    const Cooked laterFrame = importVoxFile(project, voxFile(voxTripod() + voxDot()), /*frame=*/3);
    CHECK(centresBySlot(laterFrame).size() == 1);

    const std::string scene = voxScene();
    const Cooked whole = importVoxFile(project, scene);
    centres = centresBySlot(whole);
    CHECK(centres[2] - centres[1] == Point(0, 0, -1));
    CHECK(centres[9] - centres[1] == Point(299, 0, -1));
    CHECK(whole.output().cells->size == Cell{303, 6, 2});
    CHECK(whole.output().palette[9].glow == 0.5F);
    for (std::size_t size = 0; size < scene.size(); size += 11) {
        project.write("m.vox", scene.substr(0, size));
        CHECK_SAYS(project.errors(graphOf(R"("out": { "op": "voxels.import", "file": "m.vox" })")), "cannot read `");
    }
}

TEST_CASE("a sheet that lies just between two layers of cells is not lost") {
    const auto frame = cookNodes(R"(
        "sheet": { "op": "mesh.grid", "size": 1.9 },
        "out": { "op": "voxels.from", "in": "@sheet", "cell": 0.5 })");
    CHECK(runtime::voxelsOf(*frame).size() == 16);
}

}  // namespace kiln::test
