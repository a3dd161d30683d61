// What exports hold, read back by Kiln's importers and by the formats' own descriptions.
#include <tinyexr.h>

#include <sstream>

#include "image/height_file.h"
#include "image/image_file.h"
#include "runtime/bytes.h"
#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;
using doctest::Approx;

const std::string fiveFrames = R"("timeline": { "fps": 10, "frames": 5 })";

/// Exports the project's graph, and returns the JSON beside the files.
Json exported(const Project& project, const std::string& format, const std::string& options = "") {
    return Json::parse(readFile(
        project.path(report(project, "export g.procGraph -o out --as " + format + " " + options)["files"][0])));
}

std::string fileOf(const Project& project, const std::string& name) { return readFile(project.path("out/g/" + name)); }

std::array<double, 4> texelOf(const Project& project, const Json& about, const char* name, std::size_t element,
                              std::size_t frame) {
    const Json& texture = about["textures"][name];
    float* texels = nullptr;
    int width = 0;
    int height = 0;
    REQUIRE(LoadEXR(&texels, &width, &height, project.path("out/g/" + texture["file"].get<std::string>()).c_str(),
                    nullptr) == 0);
    const std::unique_ptr<float, decltype(&std::free)> owned(texels, std::free);
    const float* texel =
        texels + 4 * (frame * about["rowsPerFrame"].get<std::size_t>() * static_cast<std::size_t>(width) + element);
    std::array<double, 4> value{};
    for (std::size_t at = 0; at < 4; ++at) {
        value[at] = std::lerp(texture["min"][at].get<double>(), texture["max"][at].get<double>(), texel[at]);
    }
    return value;
}

}  // namespace

TEST_CASE("an export is cached and always the same, tidies up after itself, and says which formats suit") {
    const Project project;
    const std::string nodes = R"("out": { "op": "particles.simulate", "rate": 10 })";
    project.write("g.procGraph", graphOf(nodes, "", fiveFrames));
    const Json first = exported(project, "ply");
    CHECK(first["fps"] == 10);
    CHECK(first["files"].size() == 5);
    const std::size_t stored = project.filesIn(".kiln").size();
    CHECK(exported(project, "ply") == first);
    CHECK(project.filesIn(".kiln").size() == stored);
    CHECK(exported(project, "ply", "--cache other -j 1") == first);

    project.write("out/g/out.0004.ply", "mine");
    project.write("g.procGraph", graphOf(nodes, "", R"("timeline": { "fps": 10, "frames": 3 })"));
    exported(project, "ply");
    CHECK_FALSE(fs::exists(project.path("out/g/out.0003.ply")));
    CHECK(fileOf(project, "out.0004.ply") == "mine");

    const Run unsuited = project.kiln("export g.procGraph --as r16 -o out");
    CHECK(unsuited.status == 1);
    CHECK_SAYS(unsuited.err, "export `out` as `vat`, `flipbook` or `ply`");
    CHECK(project.kiln("export g.procGraph --as fbx -o out").status == 2);
    CHECK_SAYS(project.kiln("export g.procGraph --as ply --compress -o out").err, "has no option `compress`");
    CHECK_SAYS(project.kiln("export g.procGraph --as gltf --uv-bits 9 -o out").err, "add `quantize` or `compress`");

    project.write(
        "kiln.json",
        R"({ "bake": [{ "graph": "g", "export": "ply" }, { "graph": "g", "export": [{ "as": "vat", "width": 2 }] }] })");
    report(project, "cook -o baked");
    CHECK(fs::exists(project.path("baked/g/ply/out.0002.ply")));
    CHECK(Json::parse(readFile(project.path("baked/g/vat/out.vat.json")))["width"] == 2);
    project.write("kiln.json", R"({ "bake": [{ "graph": "g", "export": { "as": "vat", "widht": 2 } }] })");
    CHECK_SAYS(project.kiln("check kiln.json").err, "did you mean `width`?");
}

TEST_CASE("a deforming mesh comes back from its VAT at the texture's width, one less and one more") {
    const Project project;
    const Cooked wave = project.cook(graphOf(
        R"x("sheet": { "op": "mesh.grid", "cells": 3 }, "out": { "op": "geo.set", "in": "@sheet", "code": "position.y = time * rand(index)" })x",
        "", fiveFrames));
    for (const int width : {15, 16, 17}) {
        const Json about = exported(project, "vat", "--width " + std::to_string(width));
        CHECK(about["mode"] == "deform");
        CHECK(about["rowsPerFrame"] == (width == 15 ? 2 : 1));
        for (std::size_t at = 0; at < 80; ++at) {
            const double moved = vectorAt(wave.frame(at / 16)->shapes[0].mesh.vertices, "position", at % 16).y;
            CHECK(std::abs(texelOf(project, about, "position", at % 16, at / 16)[1] - moved) < 0.001);
        }
    }
}

TEST_CASE("a VAT's slot rests between two particles, and an empty effect exports") {
    const Project project;
    project.write(
        "g.procGraph",
        graphOf(R"("out": { "op": "particles.simulate", "rate": 10, "birth": "life = 0.05; position.x = id" })", "",
                fiveFrames));
    const Json about = exported(project, "vat", "--float32");
    CHECK(about["width"] == 2);
    for (std::size_t frame = 0; frame < 5; ++frame) {
        CHECK(texelOf(project, about, "position", frame % 2, frame)[0] == Approx(frame));
        CHECK(texelOf(project, about, "position", 1 - frame % 2, frame)[3] == 0);
    }
    project.write("g.procGraph",
                  graphOf(R"("out": { "op": "particles.simulate" })", "", R"("timeline": { "fps": 10, "frames": 1 })"));
    for (const char* format : {"vat", "ply", "flipbook"}) {
        CHECK(exported(project, format)["frames"] == 1);
    }
}

TEST_CASE("a flipbook has clear padding, straight alpha, and vectors that follow the motion") {
    const Project project;
    project.write("g_puff.mat", R"({ "color": [0, 0, 0, 0.5], "emission": [0.2, 0, 0], "blend": "alpha" })");
    project.write(
        "g.procGraph",
        graphOf(
            R"x("out": { "op": "particles.simulate", "burst": 1, "birth": "velocity = vec3(1, 0.5, 0); size = 1" })x",
            R"("material": "puff")", fiveFrames));
    const Json about = exported(project, "flipbook", "--cell 64 --padding 3 --yaw 0 --pitch 0");
    const formats::Pixels16 colors = formats::decodeImage(runtime::bytesOf(fileOf(project, about["color"])));
    const formats::Pixels16 motion = formats::decodeImage(runtime::bytesOf(fileOf(project, about["motion"])));
    REQUIRE(colors.width == 3 * 64);
    for (std::size_t at = 0; at < colors.width * colors.height; ++at) {
        REQUIRE((colors.rgba[at * 4 + 3] == 0 || ((at % 64 + 3) % 64 >= 6 && (at / colors.width + 3) % 64 >= 6)));
    }
    const std::size_t middle = (32 * colors.width + 128 + 32) * 4;
    CHECK(colors.rgba[middle + 3] / 65535.0 == Approx(0.5).epsilon(0.02));
    CHECK(colors.rgba[middle] / 257 == Approx(124).epsilon(0.02));
    const auto metres = [&](std::size_t at) {
        return (motion.rgba[at] / 257.0 - 128) / 127 * about["motionRange"].get<double>() * about["size"].get<double>();
    };
    CHECK(metres(middle) / 0.1 == Approx(1).epsilon(0.1));
    CHECK(metres(middle + 1) / 0.05 == Approx(-1).epsilon(0.1));
}

TEST_CASE("heightmaps come back within one step, at an engine's size and in tiles that meet") {
    const Project project;
    const Cooked land = project.cook(graphOf(R"x("flat": { "op": "terrain.grid", "size": 40 },
        "out": { "op": "geo.set", "in": "@flat", "code": "height = position.x + 0.01 * position.x * position.z; wet = position.z" })x"));
    const auto heights = land.frame()->points.floats("height");
    for (const auto& [format, extension] :
         {std::pair<std::string, std::string>("r16", ".r16"), {"png16", ".png"}, {"exr", ".exr"}}) {
        const auto read = [&, &ending = extension](const std::string& name) {
            return formats::decodeHeights(runtime::bytesOf(fileOf(project, name + ending)), ending, 1 << 24);
        };
        const Json about = exported(project, format);
        const auto metres = [&, isExr = format == "exr"](float value) {
            return isExr ? value
                         : std::lerp(about["layers"]["height"]["min"].get<double>(),
                                     about["layers"]["height"]["max"].get<double>(), value);
        };
        CHECK(std::ranges::equal(read("out").values, heights, [&](float value, float height) {
            return std::abs(metres(value) - height) < 48.0 / 65535;
        }));
        CHECK(read("out.wet").values.front() < read("out.wet").values.back());
        CHECK(exported(project, format, "--size unity")["columns"] == 65);
        CHECK(exported(project, format, "--size unreal --tiles 2")["unrealScale"][2] == Approx(48.0 * 100 / 512));
        const formats::HeightImage west = read("out.tile_x0_y1");
        const formats::HeightImage east = read("out.tile_x1_y1");
        REQUIRE(west.width == 127);
        for (std::size_t row = 0; row < 127; ++row) {
            CHECK(west.values[row * 127 + 126] == east.values[row * 127]);
        }
        CHECK(metres(east.values[63 * 127 + 63]) == Approx(11).epsilon(0.001));
    }
}

TEST_CASE("vector fields are in Unreal's and Unity's axes and units") {
    const Project project;
    project.write("g.procGraph", graphOf(R"("wind": { "op": "field.expression", "wind": "position" },
        "out": { "op": "field.grid", "in": "@wind", "min": [1, 2, 4], "max": [2, 4, 7], "samples": [2, 3, 4] })"));
    exported(project, "fga");
    CHECK(fileOf(project, "out.fga")
              .starts_with("2,4,3,\n50.0000,350.0000,150.0000,\n250.0000,750.0000,450.0000,\n100.0000,400.0000,200."
                           "0000,\n200.0000,400.0000,200.0000,\n100.0000,500.0000,200.0000,\n"));
    CHECK(std::ranges::count(fileOf(project, "out.fga"), ',') == 9 + 24 * 3);
    CHECK(exported(project, "vf")["min"] == Json::array({-2.5, 1.5, 3.5}));
    const std::string file = fileOf(project, "out.vf");
    runtime::ByteReader reader(runtime::bytesOf(file));
    CHECK(runtime::textOf(reader.take(4)) == "VF_V");
    CHECK(reader.read<std::array<std::uint16_t, 3>>() == std::array<std::uint16_t, 3>{2, 3, 4});
    CHECK(reader.read<std::array<float, 9>>() == std::array<float, 9>{-2, 2, 4, -1, 2, 4, -2, 3, 4});
    CHECK(file.size() == 10 + 24 * 12);
}

TEST_CASE("voxels wider than a model, and level sets, come back as they were") {
    const Project project;
    const Cooked voxels = project.cook(graphOf(R"x("grid": { "op": "voxels.grid", "size": [5, 7, 301] },
        "out": { "op": "geo.set", "in": "@grid", "code": "slot = int(3 * rand(index, frame))" })x",
                                               "", fiveFrames));
    exported(project, "vox");
    const Cooked back = project.cook(
        graphOf(R"("out": { "op": "voxels.import", "file": "out/g/out.vox", "frame": "frame" })", "", fiveFrames));
    CHECK(runtime::voxelsOf(*back.frame(3)) == runtime::voxelsOf(*voxels.frame(3)));

    project.write("g.procGraph",
                  graphOf(R"("out": { "op": "sdf.expression", "distance": "length(position - 0.2) - 0.6" })"));
    CHECK(exported(project, "vdb") == exported(project, "vdb", "--cache other"));
    const Surface ball(
        *project
             .cook(graphOf(
                 R"("read": { "op": "volume.import", "file": "out/g/out.vdb" }, "out": { "op": "sdf.mesh", "in": "@read" })"))
             .frame());
    CHECK(ball.volume() == Approx(0.905).epsilon(0.01));
    CHECK(near(ball.max, Point(0.8), 0.01));
}

TEST_CASE("a mesh that only moves is node animation in glTF, and one that bends is morph targets") {
    const Project project;
    const auto pathsOf = [&](const std::string& code) {
        project.write("g.procGraph",
                      graphOf(R"("box": { "op": "mesh.cube" }, "out": { "op": "geo.set", "in": "@box", "code": ")" +
                                  code + "\" }",
                              "", fiveFrames));
        exported(project, "gltf");
        const std::string file = fileOf(project, "g.glb");
        return file.substr(0, file.find(std::string("BIN\0", 4)));
    };
    CHECK_SAYS(pathsOf("position.x += time"), R"("path":"translation")");
    CHECK_FALSE(contains(pathsOf("position.x += time"), "targets"));
    CHECK_SAYS(pathsOf("position.x += time * position.y"), R"("path":"weights")");
}

TEST_CASE("a VAT far from the origin keeps its precision, and a mirrored instance has no negative volume") {
    const Project project;
    project.write("g.procGraph",
                  graphOf(R"x("box": { "op": "mesh.cube" }, "spots": { "op": "points.grid", "count": [3, 1, 1] },
        "moved": { "op": "geo.set", "in": "@spots", "code": "position.y = 1000 + time; scale.y = -2" },
        "out": { "op": "geo.instance", "in": "@box", "on": "@moved" })x",
                          "", fiveFrames));
    const Json about = exported(project, "vat", "--width 2");
    CHECK(std::abs(texelOf(project, about, "position", 0, 3)[1] - 1000.3) < 0.002);
    const auto scale = texelOf(project, about, "scale", 0, 3);
    CHECK(scale[0] * scale[1] * scale[2] == Approx(2));
}

TEST_CASE("a looping flipbook keeps its period, and no two properties of a PLY file share a name") {
    const Project project;
    project.write("g.procGraph",
                  graphOf(R"("out": { "op": "particles.simulate", "burst": 1, "birth": "x = 1; red = 2" })", "",
                          R"("timeline": { "fps": 10, "frames": 10, "loop": true })"));
    const Json about = exported(project, "flipbook", "--cell 16 --padding 1 --cells 4");
    CHECK(about["frames"].get<double>() / about["fps"].get<double>() == Approx(1));
    exported(project, "ply");
    CHECK_SAYS(fileOf(project, "out.0000.ply"), "property float x_\n");
    CHECK_SAYS(fileOf(project, "out.0000.ply"), "property float red_\n");
}

TEST_CASE("a bake list's exports are in the depfile, leave with their entry, and cannot overwrite each other") {
    const Project project;
    project.write("g.procGraph", graphOf(R"("out": { "op": "points.grid" })"));
    project.write("h.procGraph", graphOf(R"("out": { "op": "mesh.cube" })"));
    project.write("kiln.json", R"({ "bake": ["h", { "graph": "g", "export": "ply" }] })");
    report(project, "cook -o out --depfile all.d");
    CHECK_SAYS(readFile(project.path("all.d")), "out/g/ply/out.ply");
    project.write("kiln.json", R"({ "bake": ["h"] })");
    report(project, "cook -o out");
    CHECK_FALSE(fs::exists(project.path("out/g")));
    project.write("kiln.json",
                  R"({ "bake": [{ "graph": "h", "export": ["gltf", { "as": "gltf", "compress": true }] }] })");
    CHECK_SAYS(project.kiln("cook -o out").err, "would overwrite another export");
}

}  // namespace kiln::test
