#include <numbers>

#include "runtime/bytes.h"
#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;
using runtime::Cell;

std::vector<runtime::Voxel> voxelsOf(const std::string& nodes) { return runtime::voxelsOf(*cookNodes(nodes)); }

std::string words(std::initializer_list<std::int32_t> values) {
    return std::string(runtime::textOf(std::as_bytes(std::span(values))));
}
std::string text(const std::string& letters) { return words({static_cast<std::int32_t>(letters.size())}) + letters; }
std::string chunk(const std::string& kind, const std::string& body) {
    return kind + words({static_cast<std::int32_t>(body.size()), 0}) + body;
}
std::string voxFile(const std::string& chunks) {
    return "VOX " + words({150}) + "MAIN" + words({0, static_cast<std::int32_t>(chunks.size())}) + chunks;
}

/// Slot 1 at the origin, and 2, 3 and 4 along the file's X, Y and Z.
std::string tripod() {
    return chunk("SIZE", words({2, 4, 6})) + chunk("XYZI", words({4, 0x01000000, 0x02000001, 0x03000300, 0x04050000}));
}

std::map<int, Point> centresBySlot(const Cooked& cooked) {
    std::map<int, Point> centres;
    const runtime::Cells& cells = *cooked.output().cells;
    for (const auto& [cell, slot] : runtime::voxelsOf(*cooked.frame())) {
        centres[slot] =
            Point(cells.corner[0], cells.corner[1], cells.corner[2]) + Point(cell[0], cell[1], cell[2]) + 0.5;
    }
    return centres;
}

}  // namespace

TEST_CASE("voxels come from code, meshes, points, streaks and volumes, and are carved and painted") {
    const double ball = 4 * std::numbers::pi / 3 * 1000;
    const std::string shapes =
        R"x("grid": { "op": "voxels.grid", "size": 24 }, "sphere": { "op": "mesh.sphere", "radius": 1, "segments": 96, "rings": 48 },
        "cube": { "op": "mesh.cube" }, "set": { "op": "sdf.expression", "distance": "length(position) - 1", "size": 3 }, "spot": { "op": "points.grid", "count": 1 },
        "dot": { "op": "geo.set", "in": "@spot", "code": "size = 2; kind = 7" }, "spark": { "op": "geo.set", "in": "@spot", "code": "position += 0.05; size = 0; tail = vec3(0.9, 0, 0)" },
        "full": { "op": "geo.set", "in": "@grid", "code": "slot = length(position) < 1 ? 1 : 0" }, "out": {)x";
    const auto countOf = [&](const std::string& ports, int slot = 1) {
        return std::ranges::count(voxelsOf(shapes + ports + "}"), slot, &runtime::Voxel::slot);
    };
    const auto whole = countOf(R"("op": "geo.set", "in": "@full")");
    CHECK(whole == Approx(ball).epsilon(0.02));
    CHECK(countOf(R"("op": "voxels.from", "in": "@sphere")") == Approx(ball).epsilon(0.02));
    CHECK(countOf(R"("op": "voxels.from", "in": "@set")") == Approx(ball).epsilon(0.02));
    CHECK(countOf(R"("op": "voxels.from", "in": "@dot", "slot": "kind")", 7) == whole);
    CHECK(countOf(R"("op": "voxels.from", "in": "@cube")") == 1000);
    CHECK(countOf(R"("op": "voxels.from", "in": "@cube", "solid": false)") == 1000 - 512);
    CHECK(countOf(R"("op": "voxels.stamp", "in": "@grid", "shape": "@spark")") == 1);
    CHECK(countOf(R"("op": "voxels.stamp", "in": "@grid", "shape": "@spark", "streaks": true)") == 10);
    CHECK(countOf(R"("op": "voxels.stamp", "in": "@full", "shape": "@cube", "mode": "carve")") == whole - 1000);
    CHECK(
        countOf(
            R"("op": "voxels.stamp", "in": "@full", "shape": "@set", "mode": "paint", "slot": "position.y > 0 ? 2 : 0")",
            2) == Approx(ball / 2).epsilon(0.02));
    CHECK_SAYS(Project().errors(graphOf(shapes + R"("op": "geo.set", "in": "@grid", "code": "slot = 256" })")),
               "there is no slot 256");
}

TEST_CASE("greedy meshing gives the exact volume in few triangles, with the palette's colours and glow") {
    const Project project;
    const auto meshed = [&](const std::string& code) {
        return project.cook(graphOf(
            R"("grid": { "op": "voxels.grid", "size": [10, 6, 20], "cell": 1 }, "set": { "op": "geo.set", "in": "@grid", "code": ")" +
            code +
            R"(" }, "painted": { "op": "voxels.palette", "in": "@set", "colors": ["#f00", "#0f0"], "glow": [0, 3] }, "out": { "op": "voxels.mesh", "in": "@painted" })"));
    };
    const Cooked halves = meshed("slot = position.z < 0 ? 1 : 2");
    CHECK(Surface(*halves.frame()).triangles.size() == 20);
    CHECK(Surface(*halves.frame()).volume() == Approx(1200));
    CHECK(halves.output().materials.at(1).emission == std::array<float, 3>{0, 3, 0});
    const Surface sponge(*meshed("slot = index % 7 < 3 ? 0 : 1 + index % 2").frame());
    CHECK(sponge.volume() == Approx(684));
    CHECK(sponge.worstNormal == 1);
}

TEST_CASE("a voxel sequence stores only changed bricks, and gives each frame's dirty box") {
    const auto graph = [](int frames) {
        return graphOf(R"x("grid": { "op": "voxels.grid", "size": [45, 40, 40], "cell": 1, "center": [22.5, 20, 20] },
            "out": { "op": "geo.set", "in": "@grid", "code": "slot = position.y < 30 ? 255 * rand(index) : floor(position) == vec3(frame, 33, 2) ? 9 : 0" })x",
                       "", R"("timeline": { "fps": 10, "loop": true, "frames": )" + std::to_string(frames) + "}");
    };
    const Project project;
    CHECK(project.cook(graph(30)).output().levels[0].file.bytes <
          1.2 * static_cast<double>(project.cook(graph(1)).output().levels[0].file.bytes));
    const Cooked moving = project.cook(graph(40));
    for (const int frame : {39, 1, 32, 8}) {
        CHECK(moving.frame(static_cast<std::size_t>(frame))->dirty ==
              runtime::CellBox{{frame - 1, 33, 2}, {frame, 33, 2}});
        CHECK(std::ranges::count(runtime::voxelsOf(*moving.frame(static_cast<std::size_t>(frame))),
                                 runtime::Voxel{{frame, 33, 2}, 9}) == 1);
    }
    auto effect = runtime::VoxelEffect::create(moving.asset, "out");
    const auto slotAt = [&](int x) { return effect->data()[runtime::indexIn(effect->size(), {x, 33, 2})]; };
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
    const auto imported = [&](const std::string& file, int frame = 0) {
        project.write("m.vox", file);
        return project.cook(graphOf(R"("out": { "op": "voxels.import", "file": "m.vox", "cell": 1, "frame": )" +
                                    std::to_string(frame) + "}"));
    };
    const Cooked plain = imported(voxFile(tripod()));
    auto at = centresBySlot(plain);
    CHECK(at[1] == Point(-0.5, 0.5, 1.5));
    CHECK(at[4] - at[1] == Point(0, 5, 0));
    CHECK(glm::dot(glm::cross(at[2] - at[1], at[3] - at[1]), at[4] - at[1]) == 15);
    CHECK(plain.output().palette.at(6).color == std::array<float, 4>{1, 1, 0, 1});

    const std::string dot = chunk("SIZE", words({1, 1, 1})) + chunk("XYZI", words({1, 0x09000000}));
    CHECK(centresBySlot(imported(voxFile(tripod() + dot), 3)).size() == 1);

    // The tripod is turned a quarter about the file's Z, the dot is moved, and a second dot is on a hidden layer.
    const auto placed = [](int id, int layer, const std::string& key, const std::string& value, int model) {
        return chunk("nTRN", words({id, 0, id + 1, -1, layer, 1, 1}) + text(key) + text(value)) +
               chunk("nSHP", words({id + 1, 0, 1, model, 0}));
    };
    const std::string scene = voxFile(
        tripod() + dot + chunk("nTRN", words({0, 0, 1, -1, -1, 1, 0})) + chunk("nGRP", words({1, 0, 3, 2, 4, 6})) +
        placed(2, 0, "_r", "17", 0) + placed(4, 0, "_t", "300 0 -3", 1) + placed(6, 1, "_t", "0 0 99", 1) +
        chunk("LAYR", words({1, 1}) + text("_hidden") + text("1") + words({-1})) +
        chunk("MATL", words({9, 2}) + text("_type") + text("_emit") + text("_emit") + text("0.5")));
    const Cooked whole = imported(scene);
    at = centresBySlot(whole);
    CHECK(at[2] - at[1] == Point(0, 0, -1));
    CHECK(at[9] - at[1] == Point(299, 0, -1));
    CHECK(whole.output().cells->size == Cell{303, 6, 2});
    CHECK(whole.output().palette[9].glow == 0.5F);
    for (std::size_t size = 0; size < scene.size(); size += 11) {
        project.write("m.vox", scene.substr(0, size));
        CHECK_SAYS(project.errors(graphOf(R"("out": { "op": "voxels.import", "file": "m.vox" })")), "cannot read `");
    }
}

TEST_CASE("a sheet that lies just between two layers of cells is not lost") {
    const auto frame = cookNodes(
        R"("sheet": { "op": "mesh.grid", "size": 1.9 }, "out": { "op": "voxels.from", "in": "@sheet", "cell": 0.5 })");
    CHECK(runtime::voxelsOf(*frame).size() == 16);
}

}  // namespace kiln::test
