// Tests what exports hold, by reading them back with Kiln's importers or as their formats are specified.
#include <fmt/printf.h>
#include <tinyexr.h>

#include <glm/vec4.hpp>

#include "image/height_file.h"
#include "runtime/bytes.h"
#include "support/picture.h"
#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;

/// Exports the project's graph, and returns the JSON file that describes the export.
Json exportGraph(const Project& project, const std::string& format, const std::string& options = "") {
    const Json result = report(project, "export g.procGraph -o out --as " + format + " " + options);
    const std::string description = result["files"][0];
    return Json::parse(project.read(description));
}

std::string exportedFile(const Project& project, const std::string& name) { return project.read("out/g/" + name); }

/// Decodes what one texture of a vertex animation holds for an element in a frame.
glm::dvec4 vatTexel(const Project& project, const Json& vat, const char* name, std::size_t element, std::size_t frame) {
    const Json& texture = vat["textures"][name];
    const std::filesystem::path file = project.path("out/g/" + texture["file"].get<std::string>());
    float* texels = nullptr;
    int width = 0;
    int height = 0;
    REQUIRE(LoadEXR(&texels, &width, &height, file.c_str(), nullptr) == 0);
    const std::unique_ptr<float, decltype(&std::free)> owner(texels, std::free);

    const std::size_t texelsPerFrame = vat["rowsPerFrame"].get<std::size_t>() * static_cast<std::size_t>(width);
    const float* texel = texels + 4 * (frame * texelsPerFrame + element);
    glm::dvec4 value(0);
    for (int channel = 0; channel < 4; ++channel) {
        const double min = texture["min"][channel];
        const double max = texture["max"][channel];
        value[channel] = std::lerp(min, max, double{texel[channel]});
    }
    return value;
}

bool isFlipbookPadding(std::size_t coordinate, std::size_t cellSize, std::size_t padding) {
    const std::size_t withinCell = coordinate % cellSize;
    return withinCell < padding || withinCell >= cellSize - padding;
}

/// Decodes one channel of a flipbook's motion vectors, in which the 8-bit value 128 is no motion.
double metresMoved(const Json& flipbook, std::uint16_t channel) {
    const double byte = channel / double{wideChannelScale};
    const double shareOfRange = (byte - 128) / 127;
    return shareOfRange * flipbook["motionRange"].get<double>() * flipbook["size"].get<double>();
}

formats::HeightImage exportedHeights(const Project& project, const std::string& name, const std::string& extension) {
    const std::string file = exportedFile(project, name + extension);
    return formats::decodeHeights(runtime::bytesOf(file), extension, /*mostSamples=*/1 << 24);
}

/// An EXR holds metres, and the other formats hold a share of the range of heights.
double heightInMetres(const Json& heightmap, const std::string& format, float stored) {
    if (format == "exr") {
        return stored;
    }
    const Json& range = heightmap["layers"]["height"];
    return std::lerp(range["min"].get<double>(), range["max"].get<double>(), double{stored});
}

/// The project's terrain must have these heights, which span 48 m, and a layer `wet` that rises along Z.
void checkHeightmapExport(const Project& project, const std::vector<float>& heights, const std::string& format,
                          const std::string& extension) {
    CAPTURE(format);
    constexpr double heightSpan = 48;
    const Json heightmap = exportGraph(project, format);
    const auto isWithinOneStep = [&](float stored, float height) {
        return std::abs(heightInMetres(heightmap, format, stored) - height) < heightSpan / 65535;
    };
    CHECK(std::ranges::equal(exportedHeights(project, "out", extension).values, heights, isWithinOneStep));
    const std::vector<float> wetness = exportedHeights(project, "out.wet", extension).values;
    CHECK(wetness.front() < wetness.back());

    CHECK(exportGraph(project, format, "--size unity")["columns"] == 65);
    const Json tiled = exportGraph(project, format, "--size unreal --tiles 2");
    CHECK(tiled["unrealScale"][2] == Approx(heightSpan * 100 / 512));

    constexpr std::size_t tileSide = 127;
    const formats::HeightImage west = exportedHeights(project, "out.tile_x0_y1", extension);
    const formats::HeightImage east = exportedHeights(project, "out.tile_x1_y1", extension);
    REQUIRE(west.width == tileSide);
    for (std::size_t row = 0; row < tileSide; ++row) {
        const std::size_t rowStart = row * tileSide;
        CHECK(west.values[rowStart + tileSide - 1] == east.values[rowStart]);
    }

    constexpr std::size_t middle = tileSide / 2;
    const float middleOfEast = east.values[middle * tileSide + middle];
    CHECK(heightInMetres(heightmap, format, middleOfEast) == Approx(11).epsilon(0.001));
}

/// Exports a cube that the code animates, and returns the GLB up to its binary chunk.
std::string gltfTextOfAnimatedCube(const Project& project, const std::string& code) {
    constexpr const char* nodes = R"(
        "box": { "op": "mesh.cube" },
        "out": { "op": "geo.set", "in": "@box", "code": "%s" })";
    project.write("g.procGraph", graphOf(fmt::sprintf(nodes, code), /*outputKeys=*/"", timelineOf(10, 5)));
    exportGraph(project, "gltf");

    const std::string file = exportedFile(project, "g.glb");
    const std::string binaryChunkType("BIN\0", 4);
    return file.substr(0, file.find(binaryChunkType));
}

}  // namespace

TEST_CASE("an export is cached and always the same, tidies up after itself, and says which formats suit") {
    const Project project;
    const std::string nodes = R"("out": { "op": "particles.simulate", "rate": 10 })";
    project.write("g.procGraph", graphOf(nodes, /*outputKeys=*/"", timelineOf(10, 5)));
    const Json first = exportGraph(project, "ply");
    CHECK(first["fps"] == 10);
    CHECK(first["files"].size() == 5);

    const std::size_t stored = project.filesIn(".kiln").size();
    CHECK(exportGraph(project, "ply") == first);
    CHECK(project.filesIn(".kiln").size() == stored);
    CHECK(exportGraph(project, "ply", "--cache other -j 1") == first);

    project.write("out/g/out.0004.ply", "mine");
    project.write("g.procGraph", graphOf(nodes, /*outputKeys=*/"", timelineOf(10, 3)));
    exportGraph(project, "ply");
    CHECK_FALSE(project.has("out/g/out.0003.ply"));
    CHECK(exportedFile(project, "out.0004.ply") == "mine");

    const Run unsuited = project.kiln("export g.procGraph --as r16 -o out");
    CHECK(unsuited.status == 1);
    CHECK_SAYS(unsuited.err, "export `out` as `vat`, `flipbook` or `ply`");
    CHECK(project.kiln("export g.procGraph --as fbx -o out").status == 2);
    CHECK_SAYS(project.kiln("export g.procGraph --as ply --compress -o out").err, "has no option `compress`");
    CHECK_SAYS(project.kiln("export g.procGraph --as gltf --uv-bits 9 -o out").err, "add `quantize` or `compress`");

    project.write("kiln.json", R"({ "bake": [
        { "graph": "g", "export": "ply" },
        { "graph": "g", "export": [{ "as": "vat", "width": 2 }] }] })");
    report(project, "cook -o baked");
    CHECK(project.has("baked/g/ply/out.0002.ply"));
    CHECK(Json::parse(project.read("baked/g/vat/out.vat.json"))["width"] == 2);

    project.write("kiln.json", R"({ "bake": [{ "graph": "g", "export": { "as": "vat", "widht": 2 } }] })");
    CHECK_SAYS(project.kiln("check kiln.json").err, "did you mean `width`?");
}

TEST_CASE("a deforming mesh comes back from its VAT at the texture's width, one less and one more") {
    const Project project;
    const std::string nodes = R"x(
        "sheet": { "op": "mesh.grid", "cells": 3 },
        "out": { "op": "geo.set", "in": "@sheet", "code": "position.y = time * rand(index)" })x";
    const Cooked wave = project.cook(graphOf(nodes, /*outputKeys=*/"", timelineOf(10, 5)));
    constexpr std::size_t vertexCount = 16;

    for (const int width : {15, 16, 17}) {
        const Json vat = exportGraph(project, "vat", "--width " + std::to_string(width));
        const int expectedRows = width == 15 ? 2 : 1;
        CHECK(vat["mode"] == "deform");
        CHECK(vat["rowsPerFrame"] == expectedRows);

        for (std::size_t frame = 0; frame < 5; ++frame) {
            for (std::size_t vertex = 0; vertex < vertexCount; ++vertex) {
                const Point cooked = positionAt(wave.frame(frame)->shapes[0].mesh.vertices, vertex);
                const glm::dvec4 texel = vatTexel(project, vat, "position", vertex, frame);
                CHECK(std::abs(texel.y - cooked.y) < 0.001);
            }
        }
    }
}

TEST_CASE("a VAT's slot rests between two particles, and an empty effect exports") {
    const Project project;
    const std::string shortLived =
        R"("out": { "op": "particles.simulate", "rate": 10, "birth": "life = 0.05; position.x = id" })";
    project.write("g.procGraph", graphOf(shortLived, /*outputKeys=*/"", timelineOf(10, 5)));
    const Json vat = exportGraph(project, "vat", "--float32");
    CHECK(vat["width"] == 2);
    for (std::size_t frame = 0; frame < 5; ++frame) {
        const std::size_t usedSlot = frame % 2;
        const std::size_t restingSlot = 1 - usedSlot;
        CHECK(vatTexel(project, vat, "position", usedSlot, frame).x == Approx(frame));
        CHECK(vatTexel(project, vat, "position", restingSlot, frame).w == 0);
    }

    project.write("g.procGraph",
                  graphOf(R"("out": { "op": "particles.simulate" })", /*outputKeys=*/"", timelineOf(10, 1)));
    for (const char* format : {"vat", "ply", "flipbook"}) {
        CHECK(exportGraph(project, format)["frames"] == 1);
    }
}

TEST_CASE("a flipbook has clear padding, straight alpha, and vectors that follow the motion") {
    const Project project;
    project.write("g_puff.mat", R"({ "color": [0, 0, 0, 0.5], "emission": [0.2, 0, 0], "blend": "alpha" })");
    const std::string nodes =
        R"x("out": { "op": "particles.simulate", "burst": 1, "birth": "velocity = vec3(1, 0.5, 0); size = 1" })x";
    project.write("g.procGraph", graphOf(nodes, R"("material": "puff")", timelineOf(10, 5)));

    constexpr std::size_t cellSize = 64;
    constexpr std::size_t padding = 3;
    const Json flipbook = exportGraph(project, "flipbook", "--cell 64 --padding 3 --yaw 0 --pitch 0");
    const formats::Pixels16 colors = Picture(exportedFile(project, flipbook["color"])).pixels;
    const formats::Pixels16 motion = Picture(exportedFile(project, flipbook["motion"])).pixels;
    REQUIRE(colors.width == 3 * cellSize);
    for (std::size_t y = 0; y < colors.height; ++y) {
        for (std::size_t x = 0; x < colors.width; ++x) {
            if (isFlipbookPadding(x, cellSize, padding) || isFlipbookPadding(y, cellSize, padding)) {
                const std::uint16_t alpha = colors.rgba[(y * colors.width + x) * 4 + 3];
                REQUIRE(alpha == 0);
            }
        }
    }

    // The particle is in the middle of the third cell.
    const std::size_t particleX = 2 * cellSize + cellSize / 2;
    const std::size_t particleY = cellSize / 2;
    const std::size_t red = (particleY * colors.width + particleX) * 4;
    const std::size_t green = red + 1;
    const std::size_t alpha = red + 3;
    CHECK(colors.rgba[alpha] / 65535.0 == Approx(0.5).epsilon(0.02));
    CHECK(colors.rgba[red] / wideChannelScale == Approx(124).epsilon(0.02));
    CHECK(metresMoved(flipbook, motion.rgba[red]) / 0.1 == Approx(1).epsilon(0.1));
    CHECK(metresMoved(flipbook, motion.rgba[green]) / 0.05 == Approx(-1).epsilon(0.1));
}

TEST_CASE("heightmaps come back within one step, at an engine's size and in tiles that meet") {
    const Project project;
    const Cooked land = project.cook(graphOf(R"(
        "flat": { "op": "terrain.grid", "size": 40 },
        "out": { "op": "geo.set", "in": "@flat",
                 "code": "height = position.x + 0.01 * position.x * position.z; wet = position.z" })"));
    const std::vector<float> heights = floatsIn(land.frame()->points, "height");

    checkHeightmapExport(project, heights, "r16", ".r16");
    checkHeightmapExport(project, heights, "png16", ".png");
    checkHeightmapExport(project, heights, "exr", ".exr");
}

TEST_CASE("vector fields are in Unreal's and Unity's axes and units") {
    const Project project;
    project.write("g.procGraph", graphOf(R"(
        "wind": { "op": "field.expression", "wind": "position" },
        "out": { "op": "field.grid", "in": "@wind", "min": [1, 2, 4], "max": [2, 4, 7], "samples": [2, 3, 4] })"));
    constexpr int sampleCount = 24;

    // An FGA file starts with three rows: the counts of samples, and the two corners of the box.
    exportGraph(project, "fga");
    const std::string unrealFile = exportedFile(project, "out.fga");
    const std::string header = "2,4,3,\n50.0000,350.0000,150.0000,\n250.0000,750.0000,450.0000,\n";
    const std::string firstSamples =
        "100.0000,400.0000,200.0000,\n200.0000,400.0000,200.0000,\n100.0000,500.0000,200.0000,\n";
    CHECK(unrealFile.starts_with(header + firstSamples));
    CHECK(std::ranges::count(unrealFile, ',') == 9 + sampleCount * 3);

    CHECK(exportGraph(project, "vf")["min"] == Json::array({-2.5, 1.5, 3.5}));

    const std::string unityFile = exportedFile(project, "out.vf");
    runtime::ByteReader reader(runtime::bytesOf(unityFile));
    CHECK(runtime::textOf(reader.take(4)) == "VF_V");
    CHECK(reader.read<std::array<std::uint16_t, 3>>() == std::array<std::uint16_t, 3>{2, 3, 4});
    CHECK(reader.read<std::array<float, 9>>() == std::array<float, 9>{-2, 2, 4, -1, 2, 4, -2, 3, 4});
    CHECK(unityFile.size() == 10 + sampleCount * 12);
}

TEST_CASE("voxels wider than a model, and level sets, come back as they were") {
    const Project project;
    const std::string nodes = R"x(
        "grid": { "op": "voxels.grid", "size": [5, 7, 301] },
        "out": { "op": "geo.set", "in": "@grid", "code": "slot = int(3 * rand(index, frame))" })x";
    const Cooked voxels = project.cook(graphOf(nodes, /*outputKeys=*/"", timelineOf(10, 5)));
    exportGraph(project, "vox");
    const std::string importNode = R"("out": { "op": "voxels.import", "file": "out/g/out.vox", "frame": "frame" })";
    const Cooked back = project.cook(graphOf(importNode, /*outputKeys=*/"", timelineOf(10, 5)));
    CHECK(runtime::voxelsOf(*back.frame(3)) == runtime::voxelsOf(*voxels.frame(3)));

    project.write("g.procGraph",
                  graphOf(R"("out": { "op": "sdf.expression", "distance": "length(position - 0.2) - 0.6" })"));
    CHECK(exportGraph(project, "vdb") == exportGraph(project, "vdb", "--cache other"));

    const Cooked meshed = project.cook(graphOf(R"(
        "read": { "op": "volume.import", "file": "out/g/out.vdb" },
        "out": { "op": "sdf.mesh", "in": "@read" })"));
    const Surface ball(*meshed.frame());
    CHECK(ball.volume() == Approx(0.905).epsilon(0.01));
    CHECK(near(ball.max, Point(0.8), 0.01));
}

TEST_CASE("a mesh that only moves is node animation in glTF, and one that bends is morph targets") {
    const Project project;
    const std::string moving = gltfTextOfAnimatedCube(project, "position.x += time");
    CHECK_SAYS(moving, R"("path":"translation")");
    CHECK_FALSE(contains(moving, "targets"));

    const std::string bending = gltfTextOfAnimatedCube(project, "position.x += time * position.y");
    CHECK_SAYS(bending, R"("path":"weights")");
}

TEST_CASE("a VAT far from the origin keeps its precision, and a mirrored instance has no negative volume") {
    const Project project;
    const std::string nodes = R"(
        "box": { "op": "mesh.cube" },
        "spots": { "op": "points.grid", "count": [3, 1, 1] },
        "moved": { "op": "geo.set", "in": "@spots", "code": "position.y = 1000 + time; scale.y = -2" },
        "out": { "op": "geo.instance", "in": "@box", "on": "@moved" })";
    project.write("g.procGraph", graphOf(nodes, /*outputKeys=*/"", timelineOf(10, 5)));
    const Json vat = exportGraph(project, "vat", "--width 2");

    const glm::dvec4 position = vatTexel(project, vat, "position", 0, 3);
    const glm::dvec4 scale = vatTexel(project, vat, "scale", 0, 3);
    CHECK(std::abs(position.y - 1000.3) < 0.002);
    CHECK(scale.x * scale.y * scale.z == Approx(2));
}

TEST_CASE("a looping flipbook keeps its period, and no two properties of a PLY file share a name") {
    const Project project;
    const std::string nodes = R"("out": { "op": "particles.simulate", "burst": 1, "birth": "x = 1; red = 2" })";
    project.write("g.procGraph", graphOf(nodes, /*outputKeys=*/"", loopingTimelineOf(10, 10)));
    const Json flipbook = exportGraph(project, "flipbook", "--cell 16 --padding 1 --cells 4");
    CHECK(flipbook["frames"].get<double>() / flipbook["fps"].get<double>() == Approx(1));

    exportGraph(project, "ply");
    CHECK_SAYS(exportedFile(project, "out.0000.ply"), "property float x_\n");
    CHECK_SAYS(exportedFile(project, "out.0000.ply"), "property float red_\n");
}

TEST_CASE("a bake list's exports are in the depfile, leave with their entry, and cannot overwrite each other") {
    const Project project;
    project.write("g.procGraph", graphOf(R"("out": { "op": "points.grid" })"));
    project.write("h.procGraph", graphOf(R"("out": { "op": "mesh.cube" })"));
    project.write("kiln.json", R"({ "bake": ["h", { "graph": "g", "export": "ply" }] })");
    report(project, "cook -o out --depfile all.d");
    CHECK_SAYS(project.read("all.d"), "out/g/ply/out.ply");

    project.write("kiln.json", R"({ "bake": ["h"] })");
    report(project, "cook -o out");
    CHECK_FALSE(project.has("out/g"));

    project.write("kiln.json",
                  R"({ "bake": [{ "graph": "h", "export": ["gltf", { "as": "gltf", "compress": true }] }] })");
    CHECK_SAYS(project.kiln("cook -o out").err, "would overwrite another export");
}

}  // namespace kiln::test
