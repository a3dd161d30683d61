// Tests what reductions keep, how levels are controlled, impostors, and that an image is stored once.
#include <numbers>

#include "finishing/scenes.h"

namespace kiln::test::finishing {
namespace {

std::string withLevels(const std::string& nodes, const std::string& levels) {
    return graphOf(nodes, R"("lods": [)" + levels + "]");
}

double shareOfLevel(const Cooked& cooked, std::size_t level) {
    const std::vector<runtime::Level>& levels = cooked.output().levels;
    return static_cast<double>(levels.at(level).triangles) / static_cast<double>(levels[0].triangles);
}

/// Draws a level as large as it is at its switch distance, on a screen of 1,080 lines with a view of 60 degrees.
Picture drawnAtSwitch(const Project& project, const runtime::Output& output, std::size_t switching, std::size_t level) {
    const runtime::Bounds bounds = output.bounds.value();
    const double size =
        std::hypot(bounds.max[0] - bounds.min[0], bounds.max[1] - bounds.min[1], bounds.max[2] - bounds.min[2]);
    const double pixels = 1080 / 1.1547 * size / (output.levels.at(switching).distance + size / 2);
    const int side = std::clamp(static_cast<int>(pixels), 16, 256);
    report(project,
           fmt::sprintf("preview g.procGraph --width %d --height %d --samples 2 --lod %d -o p.png", side, side, level));
    return Picture(project.read("p.png"));
}

const std::string texturedRock = rockNodes(32) + R"x(
    "paint": { "op": "image.make", "size": 256, "code": "color = vec3(rand(id), 0.5, 0.2)" },
    "out": { "op": "mesh.material", "in": "@rock", "name": "m", "color_texture": "@paint" })x";

}  // namespace

TEST_CASE("a reduction keeps a painted disc") {
    const Project project;
    const Cooked cooked = project.cook(withLevels(R"x(
        "sheet": { "op": "mesh.grid", "size": 2, "cells": 60 },
        "out": { "op": "geo.set", "in": "@sheet", "code": "color = vec3(length(position.xz) < 0.4 ? 1 : 0, 0, 1)" })x",
                                                  R"({ "auto": 0.1 })"));
    CHECK(shareOfLevel(cooked, 1) <= 0.1);

    const runtime::FramePtr frame = cooked.frame(0, 1);
    const runtime::Mesh& mesh = frame->shapes[0].mesh;
    const std::vector<UvTriangle> triangles = uvTrianglesOf(*frame);
    double redArea = 0;
    for (std::size_t corner = 0; corner < mesh.indexCount(); ++corner) {
        CHECK(triangles[corner / 3].area() > 1e-6);
        redArea += triangles[corner / 3].area() * vectorAt(mesh.vertices, "color", mesh.index(corner)).r / 3;
    }
    CHECK(redArea == Approx(std::numbers::pi * 0.16).epsilon(0.02));
    CHECK(Surface(*frame).area() == Approx(4));
}

TEST_CASE("a closed mesh stays closed and unfolded at any ratio, and keeps its bounds") {
    const Project project;
    const std::string levels = R"({ "auto": 0.35 }, { "auto": 0.1 }, { "auto": 0.02 })";
    for (const std::string& nodes : {rockNodes(64) + R"("out": { "op": "geo.transform", "in": "@rock" })",
                                     std::string(R"("out": { "op": "mesh.torus", "segments": 96 })")}) {
        const Cooked cooked = project.cook(withLevels(nodes, levels));
        const Surface full(*cooked.frame());
        for (std::size_t level = 1; level <= 3; ++level) {
            const Surface reduced(*cooked.frame(0, level));
            CHECK(reduced.openEdges() == 0);
            CHECK(reduced.eulerNumber() == full.eulerNumber());
            CHECK(reduced.worstNormal > 0);
        }
    }

    const Cooked wall = project.cook(
        withLevels(R"("out": { "op": "mesh.bevelled_box", "size": [4, 3, 0.3], "bevel": 0.03, "segments": 1 })",
                   R"({ "auto": 0.35 })"));
    CHECK(near(Surface(*wall.frame(0, 1)).max, {2, 1.5, 0.15}));
    CHECK(near(Surface(*wall.frame(0, 1)).min, {-2, -1.5, -0.15}));
    CHECK(wall.output().levels[1].error < 0.06);
}

TEST_CASE("the flat ends of a kit's piece stay whole, so that its neighbours still meet it") {
    const Cooked wall = Project().cook(withLevels(R"(
        "box": { "op": "mesh.bevelled_box", "size": [4, 3, 0.3], "bevel": 0.03, "segments": 1 },
        "out": { "op": "uv.project", "in": "@box", "size": 2 })",
                                                  R"({ "auto": 0.35 }, { "auto": 0.12 })"));
    for (std::size_t level = 1; level <= 2; ++level) {
        const Surface reduced(*wall.frame(0, level));
        double endArea = 0;
        for (const auto& [a, b, c] : reduced.triangles) {
            if (std::abs(a.x + b.x + c.x) == 6) {
                endArea += glm::length(glm::cross(b - a, c - a)) / 2;
            }
        }
        CHECK(endArea > 2 * 2.94 * 0.24 - 1e-4);
        CHECK(reduced.openEdges() == 0);
    }
}

TEST_CASE("reduced ground never overhangs, and a flat face stays flat") {
    const std::string levels = R"({ "auto": 0.5 }, { "auto": 0.25 }, { "auto": 0.12 })";
    const Project project;
    const Cooked ground = project.cook(withLevels(R"x(
        "sheet": { "op": "mesh.grid", "size": 10, "cells": 48 },
        "out": { "op": "geo.set", "in": "@sheet",
                 "code": "position.y = 1.5 * noise(position * 0.7) + 0.3 * noise(position * 2.5)" })x",
                                                  levels));
    const Cooked plinth = project.cook(withLevels(R"(
        "slab": { "op": "mesh.cube", "size": [4, 0.5, 4] },
        "column": { "op": "mesh.cylinder", "radius": 0.6, "height": 3, "segments": 48 },
        "out": { "op": "mesh.boolean", "in": ["@slab", "@column"] })",
                                                  levels));

    for (std::size_t level = 1; level <= 3; ++level) {
        const Surface hills(*ground.frame(0, level));
        CHECK(std::ranges::all_of(hills.triangles, [](const std::array<Point, 3>& corners) {
            return glm::cross(corners[1] - corners[0], corners[2] - corners[0]).y > 0;
        }));
        const Surface reduced(*plinth.frame(0, level));
        CHECK(std::ranges::all_of(reduced.triangles, [](const std::array<Point, 3>& corners) {
            return std::abs(corners[0].y) == 0.25 || std::abs(corners[0].y) == 1.5;
        }));
    }
}

TEST_CASE("a seam of UVs does not become one in the shading") {
    const auto frame = cookNodes(rockNodes(64) + R"("out": { "op": "mesh.simplify", "in": "@rock", "ratio": 0.1 })");
    const runtime::Table& vertices = frame->shapes[0].mesh.vertices;
    const std::vector<Point> positions = positionsIn(vertices);
    std::size_t twins = 0;
    for (std::size_t row = 0; row < positions.size(); ++row) {
        const auto first = static_cast<std::size_t>(std::ranges::find(positions, positions[row]) - positions.begin());
        twins += first == row ? 0U : 1U;
        CHECK(near(vectorAt(vertices, "normal", row), vectorAt(vertices, "normal", first)));
    }
    CHECK(twins > 5);
}

TEST_CASE("a shell keeps within its error with few triangles, and says when it misses its goal") {
    const Project project;
    const std::string ball = R"("out": { "op": "mesh.octahedron", "radius": 1, "subdivisions": 4 })";
    const Cooked cooked = project.cook(withLevels(ball, R"({ "error": 0.1, "shell": 64 })"));
    CHECK(cooked.warnings == "");
    CHECK(cooked.output().levels[1].error <= 0.1);
    CHECK(shareOfLevel(cooked, 1) < 0.25);
    CHECK(Surface(*cooked.frame(0, 1)).openEdges() == 0);
    CHECK_SAYS(project.cook(withLevels(ball, R"({ "auto": 0.001, "shell": 64 })")).warnings, "the shell on level 1");
}

TEST_CASE("a fin on an edge makes no hole") {
    const Project project;
    const Cooked cooked = project.cook(withLevels(R"(
        "ball": { "op": "mesh.sphere", "radius": 1, "segments": 32, "rings": 16 },
        "upper": { "op": "geo.keep", "in": "@ball", "where": "position.y > 0" },
        "flat": { "op": "geo.set", "in": "@upper", "code": "position.y = 0" },
        "out": { "op": "geo.merge", "in": ["@ball", "@flat"] })",
                                                  R"({ "auto": 0.25 })"));
    CHECK(shareOfLevel(cooked, 1) < 0.3);
    CHECK(Surface(*cooked.frame(0, 1)).openEdges() <= Surface(*cooked.frame()).openEdges());
}

TEST_CASE("a level's error is the distance to the original, and sets its switch distance") {
    const Project project;
    const std::string ball = R"("out": { "op": "mesh.octahedron", "radius": 1, "subdivisions": 5 })";
    const Cooked cooked =
        project.cook(graphOf(ball, R"("screen": 720, "tolerance": 2, "lods": [{ "error": 0.01 }, { "error": 0.05 }])"));
    for (const std::size_t level : {1U, 2U}) {
        double furthest = 0;
        for (const auto& [a, b, c] : Surface(*cooked.frame(0, level)).triangles) {
            for (const Point place : {a, (a + b) / 2.0, (b + c) / 2.0, (c + a) / 2.0, (a + b + c) / 3.0}) {
                furthest = std::max(furthest, std::abs(glm::length(place) - 1));
            }
        }
        const runtime::Level& stored = cooked.output().levels[level];
        const double asked = level == 1 ? 0.01 : 0.05;
        CHECK(stored.error <= asked);
        CHECK(stored.error > asked / 2);
        CHECK(stored.error / furthest == Approx(1).epsilon(0.08));
        CHECK(stored.distance == Approx(stored.error * 720 / 1.1547 / 2).epsilon(0.01));
    }
}

TEST_CASE("borders stay unless they are free, and a lock pins vertices") {
    const std::string hills = R"x("sheet": { "op": "mesh.grid", "size": 8, "cells": 32 },
        "hills": { "op": "geo.set", "in": "@sheet", "code": "position.y = 0.3 * noise(position * 0.5)" },)x";
    const Project project;
    const auto reduced = [&](const std::string& keys) {
        const std::string level = R"({ "auto": 0.1)" + keys + " }";
        return project.cook(withLevels(hills + R"("out": { "op": "geo.transform", "in": "@hills" })", level))
            .frame(0, 1);
    };
    CHECK(Surface(*reduced("")).openEdges() == 128);
    CHECK(Surface(*reduced(R"(, "borders": "free")")).openEdges() < 64);

    const auto onRoad = [](const runtime::FramePtr& frame) {
        return std::ranges::count_if(positionsIn(frame->shapes[0].mesh.vertices),
                                     [](Point place) { return place.x == 0; });
    };
    CHECK(onRoad(reduced(R"(, "lock": "position.x == 0")")) == 33);
    CHECK(onRoad(cookNodes(
              hills +
              R"("out": { "op": "mesh.simplify", "in": "@hills", "ratio": 0.1, "lock": "position.x == 0" })")) == 33);

    const Cooked rising = project.cook(withLevels(hills + R"("out": { "op": "geo.transform", "in": "@hills" })",
                                                  R"({ "distance": 5, "auto": 0.2 }, { "distance": 9, "auto": 0.5 })"));
    CHECK_SAYS(rising.warnings, "and the level before it only");
}

TEST_CASE("thinned cards keep their cover, and hidden faces go first") {
    const Project project;
    const Cooked cards = project.cook(withLevels(R"(
        "card": { "op": "mesh.grid", "size": 0.1 }, "spots": { "op": "points.random", "count": 300, "size": 2 },
        "copies": { "op": "geo.instance", "in": "@card", "on": "@spots" },
        "fronts": { "op": "geo.realize", "in": "@copies" }, "backs": { "op": "mesh.flip", "in": "@fronts" },
        "out": { "op": "geo.merge", "in": ["@fronts", "@backs"] })",
                                                 R"({ "auto": 0.25 })"));
    CHECK(shareOfLevel(cards, 1) <= 0.25);
    CHECK(Surface(*cards.frame(0, 1)).area() == Approx(6).epsilon(0.1));

    const Cooked boxed = project.cook(withLevels(rockNodes(32) + R"("box": { "op": "mesh.cube", "size": 3 },
        "out": { "op": "geo.merge", "in": ["@box", "@rock"] })",
                                                 R"({ "auto": 0.1 })"));
    CHECK(Surface(*boxed.frame(0, 1)).trianglesNear({0, 0, 0}, 1.4) == 0);
    CHECK(Surface(*boxed.frame(0, 1)).volume() == Approx(27));
}

TEST_CASE("buildings and a tree reach a tenth, and look much the same at their switch distances") {
    struct Reduction {
        std::string graph;
        std::string output;
        std::string level;
    };
    const std::vector<Reduction> reductions{{"house", "house", R"({ "auto": 0.1 })"},
                                            {"pagoda", "pagoda", R"({ "auto": 0.1, "borders": "free" })"},
                                            {"tree", "tree", R"({ "auto": 0.1 })"},
                                            {"wall_kit", "room", R"({ "auto": 0.1, "shell": 256 })"}};
    for (const Reduction& reduction : reductions) {
        CAPTURE(reduction.graph);
        const Project project;
        const std::string nodes = sampleModelNodes(project, reduction.graph, reduction.output) +
                                  R"("out": { "op": "geo.transform", "in": "@model" })";
        const Cooked cooked = project.cook(withLevels(nodes, reduction.level));
        CHECK(shareOfLevel(cooked, 1) < 0.1001);
        const double difference = meanDifference(drawnAtSwitch(project, cooked.output(), 1, 0),
                                                 drawnAtSwitch(project, cooked.output(), 1, 1));
        CAPTURE(cooked.output().levels[0].triangles);
        CAPTURE(cooked.output().levels[1].triangles);
        CHECK(difference < 0.04 * 255);
    }
}

TEST_CASE("an impostor is one quad that looks like its model") {
    const Project project;
    const Cooked cooked = project.cook(withLevels(texturedRock, R"(
        { "distance": 60, "impostor": { "kind": "octahedral", "size": 256 } },
        { "distance": 90, "impostor": { "kind": "billboard", "size": 64 } })"));
    const runtime::Output& output = cooked.output();
    const auto drawn = [&](std::size_t level, const char* view) {
        report(project,
               fmt::sprintf(
                   "preview g.procGraph --width 32 --height 32 --samples 2 --fov 5 --ground false --lod %d %s -o p.png",
                   level, view));
        return Picture(project.read("p.png"));
    };
    CHECK(output.levels[1].triangles == 2);
    CHECK(meanDifference(drawn(0, "--yaw 130 --pitch 40"), drawn(1, "--yaw 130 --pitch 40")) < 0.02 * 255);
    CHECK(meanDifference(drawn(0, "--yaw 0 --pitch 0"), drawn(2, "--yaw 0 --pitch 0")) < 0.02 * 255);

    report(project, "export g.procGraph --as gltf --lods names -o out");
    CHECK(Json::parse(project.read("out/g/g.gltf.json"))["impostors"]["out"]["1"]["views"] == 12);

    CHECK(runtime::impostorView({.kind = runtime::ImpostorKind::Octahedral, .views = 7}, 3, 3).right[0] == 1);
    const runtime::Impostor impostor = output.levels[1].impostor.value();
    const runtime::ImpostorView view = runtime::impostorViewFrom(impostor, {0.6F, 0.8F, 0});
    CHECK(near({view.toward[0], view.toward[1], view.toward[2]}, {0.6, 0.8, 0}, 0.2));

    // The middle of a billboard faces the viewer, and is as far in front of the centre as the rock's surface.
    const runtime::FramePtr quad = cooked.frame(0, 2);
    const runtime::Material& material = output.materials.at(quad->shapes[0].mesh.parts.at(0).material);
    const Picture normals(bytesOfFile(cooked, material.normalTexture.value()));
    const std::size_t middle = normals.pixels.width * (normals.pixels.height / 2) + normals.pixels.width / 2;
    const double depth = normals.pixels.rgba[middle * 4 + 3] / 65535.0 * 2 - 1;
    CHECK(normals.pixels.rgba[middle * 4 + 2] / 65535.0 > 0.9);
    CHECK(depth * output.levels[2].impostor.value().extent[2] == Approx(1).epsilon(0.1));
}

TEST_CASE("an image is stored once in a cache and a pack, and once in a folder if it is shared") {
    const Project project;
    const std::string levels = R"("lods": [{ "auto": 0.5 }, { "auto": 0.25 }, { "auto": 0.1, "texture_size": 32 }])";
    const Cooked cooked = project.cook(graphOf(texturedRock, levels));
    const runtime::Blob image = cooked.output().materials.at(0).colorTexture.value();
    CHECK(Picture(bytesOfFile(cooked, cooked.output().materials.at(1).colorTexture.value())).pixels.width == 32);

    const std::string middleOfImage = bytesOfFile(cooked, image).substr(image.bytes / 2, 64);
    const auto copiesIn = [&](const std::string& folder) {
        std::size_t count = 0;
        for (const std::filesystem::path& file : project.filesIn(folder)) {
            const std::string bytes = readFile(file);
            count += (bytes.size() - replaceAll(bytes, middleOfImage, "").size()) / middleOfImage.size();
        }
        return count;
    };
    report(project, "pack g.procGraph -o packs/g.kpack");
    report(project, "cook g.procGraph -o embedded");
    CHECK(copiesIn(".kiln") == 1);
    CHECK(copiesIn("packs") == 1);
    CHECK(copiesIn("embedded") == 3);

    report(project, "cache gc --max-size 1G");
    CHECK(project.kiln("cache verify").status == 0);
    const runtime::Asset packed = *project.library("packs/g.kpack").find("g");
    const Cooked fromPack{.asset = packed};
    CHECK((bytesOfFile(fromPack, cooked.output().levels[1].file) == project.read("embedded/g/out.lod1.glb")));
    CHECK(Surface(*fromPack.frame(0, 1)).openEdges() == 0);
    project.write("to validate/level.glb", project.read("embedded/g/out.lod1.glb"));

    project.write("g.procGraph", graphOf(texturedRock, levels + R"(, "textures": "shared")"));
    report(project, "cook g.procGraph -o shared");
    CHECK(copiesIn("shared") == 1);
    std::filesystem::copy(project.path("shared/textures"), modelsToValidate());
    const Cooked back = project.cook(graphOf(R"("out": { "op": "mesh.import", "file": "shared/g/out.lod1.glb" })"));
    CHECK(back.output().materials.at(0).colorTexture == image);
}

}  // namespace kiln::test::finishing
