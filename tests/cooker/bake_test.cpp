// Tests what baking makes of values: GLB files, index buffers, tangents, levels of detail and sequences.
#include <fmt/printf.h>
#include <meshoptimizer.h>

#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;

double vertexCacheMissesPerTriangle(const runtime::FramePtr& frame) {
    const runtime::Mesh& mesh = frame->shapes[0].mesh;
    std::vector<unsigned> indices(mesh.indexCount());
    for (std::size_t corner = 0; corner < indices.size(); ++corner) {
        indices[corner] = mesh.index(corner);
    }
    const auto statistics = meshopt_analyzeVertexCache(indices.data(), indices.size(), mesh.vertices.rows,
                                                       /*cache_size=*/16, /*warp_size=*/0, /*primgroup_size=*/0);
    return statistics.acmr;
}

void checkIndexSize(const std::string& nodes, std::size_t vertexCount, std::size_t indexSize) {
    const auto frame = cookNodes(nodes);
    CHECK(frame->shapes[0].mesh.vertices.rows == vertexCount);
    CHECK(frame->shapes[0].mesh.indexSize == indexSize);
}

Cooked cookScaledBalls(const Project& project, int scale) {
    constexpr const char* nodes = R"(
        "ball": { "op": "mesh.sphere" },
        "spots": { "op": "points.random" },
        "big": { "op": "geo.set", "in": "@spots", "code": "scale = %d" },
        "out": { "op": "geo.instance", "in": "@ball", "on": "@big" })";
    return project.cook(graphOf(fmt::sprintf(nodes, scale), R"("lods": [{ "distance": 5, "auto": 0.25 }])"));
}

}  // namespace

TEST_CASE("a GLB has every attribute, a primitive for each material, and nodes that share a mesh") {
    const Project project;
    const std::string nodes = R"x(
        "box": { "op": "mesh.cube" },
        "tinted": { "op": "geo.set", "in": "@box",
                    "code": "color = vec3(4, 0.5, 0); normal *= 3; heat = 2; n = int(index)" },
        "top": { "op": "mesh.material", "in": "@tinted", "name": "lid", "where": "normal.y > 0.5" },
        "spots": { "op": "points.random", "count": 7 },
        "out": { "op": "geo.instance", "in": "@top", "on": "@spots" })x";
    const Cooked cooked = project.cook(graphOf(nodes, R"("origin": [1000000, 0, 0])"));

    const Json gltf = glbJson(cooked.asset);
    REQUIRE(gltf["meshes"].size() == 1);

    const Json& primitives = gltf["meshes"][0]["primitives"];
    REQUIRE(primitives.size() == 2);
    for (const char* name : {"POSITION", "NORMAL", "TEXCOORD_0", "TANGENT", "COLOR_0", "_HEAT"}) {
        CHECK(primitives[0]["attributes"].contains(name));
    }

    const std::size_t lidMaterial = primitives[1]["material"];
    const std::size_t lidIndices = primitives[1]["indices"];
    CHECK(gltf["materials"][lidMaterial]["name"] == "lid");
    CHECK(gltf["accessors"][lidIndices]["count"] == 6);
    CHECK(gltf["nodes"].size() == 8);
    CHECK(gltf["nodes"][0]["translation"][0] == 1e6);
    CHECK(!gltf.contains("extensionsRequired"));
    CHECK(cooked.output().levels[0].triangles == 12);
    CHECK(cooked.frame()->shapes[1].mesh.vertices.floats("color")[0] == 4);
    CHECK(cooked.frame()->shapes[1].mesh.vertices.ints("n")[23] == 23);
}

TEST_CASE("indices are ordered for the vertex cache") {
    const Project project;
    const Cooked hills = project.cookFile(sourcePath("tests/examples/hills.procGraph"));
    CHECK(vertexCacheMissesPerTriangle(hills.frame()) <= 0.8);

    const Cooked boulder = project.cookFile(sourcePath("tests/examples/boulder.procGraph"));
    CHECK(vertexCacheMissesPerTriangle(boulder.frame(0, /*level=*/1)) <= 0.8);
}

TEST_CASE("index 65535 never stands in a 16-bit buffer") {
    constexpr const char* grid = R"(
        "a": { "op": "mesh.grid", "cells": %s },
        "out": { "op": "geo.merge", "in": ["@a"] })";
    checkIndexSize(fmt::sprintf(grid, "[254, 256]"), 65535, /*indexSize=*/2);
    checkIndexSize(fmt::sprintf(grid, "[255, 255]"), 65536, /*indexSize=*/4);

    // 65537 is prime, so no single grid has that many vertices.
    const std::string threeParts = R"(
        "a": { "op": "mesh.grid", "cells": [2, 21834] },
        "out": { "op": "geo.merge", "in": ["@a", "@box", "@pair"] },
        "box": { "op": "mesh.cube" },
        "pair": { "op": "mesh.grid", "cells": [1, 3] })";
    checkIndexSize(threeParts, 65537, /*indexSize=*/4);
}

TEST_CASE("tangents run along u, and split where UVs mirror") {
    const auto frame = cookNodes(R"x(
        "sheet": { "op": "mesh.grid", "size": 2, "cells": [2, 1] },
        "out": { "op": "geo.set", "in": "@sheet", "code": "uv.x = abs(position.x)" })x");
    const runtime::Mesh& mesh = frame->shapes[0].mesh;
    const Surface surface(*frame);
    CHECK(mesh.vertices.rows == 8);

    for (std::size_t corner = 0; corner < mesh.indexCount(); ++corner) {
        const Surface::Triangle& triangle = surface.triangles[corner / 3];
        const bool isOnRight = triangle[0].x + triangle[2].x > 0;
        const double directionOfU = isOnRight ? 1 : -1;
        const std::size_t vertex = mesh.index(corner);
        const Point tangent = vectorAt(mesh.vertices, "tangent", vertex);
        CHECK(near(tangent, {directionOfU, 0, 0}));

        // The top of the texture is at -Z on both sides.
        const double handedness = mesh.vertices.floats("tangent")[vertex * 4 + 3];
        const Point bitangent = glm::cross(Point(0, 1, 0), tangent) * handedness;
        CHECK(near(bitangent, {0, 0, -1}));
    }
}

TEST_CASE("the boulder reaches each ratio and opens no edge") {
    const Project project;
    const Cooked cooked = project.cookFile(sourcePath("tests/examples/boulder.procGraph"));
    const runtime::Output& output = cooked.asset.outputs()[0];
    const double volume = Surface(*cooked.frame()).volume();
    const std::array shares{1.0, 0.5, 0.25, 0.1};
    for (std::size_t level = 0; level < shares.size(); ++level) {
        const Surface surface(*cooked.frame(0, level));
        const double share = static_cast<double>(surface.triangles.size()) / 8192;
        CHECK(surface.triangles.size() == output.levels[level].triangles);
        CHECK(std::abs(share / shares[level] - 1) < 0.1);
        CHECK(surface.openEdges() == 0);
        CHECK(surface.volume() == Approx(volume).epsilon(0.04));
        CHECK(cooked.frame(0, level)->shapes[0].mesh.parts.size() == 2);
    }
    CHECK(output.levels[0].error == 0);
    for (std::size_t level = 1; level < shares.size(); ++level) {
        CHECK(output.levels[level].error > output.levels[level - 1].error);
    }
    CHECK(output.levels[3].error < 0.1);
    CHECK(output.levelAt(19.9F) == 0);
    CHECK(output.levelAt(20) == 1);
    CHECK(output.levelAt(1000) == 3);
    CHECK(cooked.warnings.empty());
}

TEST_CASE("authored levels win over automatic ones, and levels must fit together") {
    const Project project;
    const std::string nodes = R"(
        "ball": { "op": "mesh.sphere" },
        "box": { "op": "mesh.cube", "size": 2 },
        "far": { "op": "mesh.lod", "in": "@box", "level": 2 },
        "out": { "op": "geo.merge", "in": ["@ball", "@far"] })";
    const Cooked cooked =
        project.cook(graphOf(nodes, R"("lods": [{ "distance": 5, "auto": 0.5 }, { "distance": 9, "auto": 0.3 }])"));
    CHECK(cooked.output().levels[0].triangles == 960);
    CHECK(cooked.output().levels[1].triangles == 480);
    CHECK(Surface(*cooked.frame(0, 2)).volume() == Approx(8));
    CHECK(cooked.output().levels[2].error == Approx(std::sqrt(3) - 1).epsilon(0.02));

    const std::vector<Refusal> refusals{
        {R"("lods": [{ "distance": 5, "auto": 0.5 }])", "level 2, which `lods` does not list"},
        {R"("lods": [{ "distance": 5 }, { "distance": 9 }])", "no triangles and no `auto`"},
        {R"("lods": [{ "distance": 5, "auto": 0.5 }, { "distance": 4 }])", "near to far"},
    };
    for (const auto& [lods, message] : refusals) {
        CHECK_SAYS(project.errors(graphOf(nodes, lods)), message);
    }

    const std::string oneAuthoredLevel = R"("lods": [{ "distance": 5 }])";
    CHECK_SAYS(project.errors(graphOf(R"("out": { "op": "mesh.cube" })", oneAuthoredLevel)), "no `mesh.lod` leads");

    // An authored level may turn out empty.
    const std::string noCopies = R"(
        "box": { "op": "mesh.cube" },
        "far": { "op": "mesh.lod", "in": "@box", "level": 1 },
        "both": { "op": "geo.merge", "in": ["@box", "@far"] },
        "none": { "op": "points.random", "count": 0 },
        "copies": { "op": "geo.instance", "in": "@both", "on": "@none" },
        "out": { "op": "geo.realize", "in": "@copies" })";
    const Cooked empty = project.cook(graphOf(noCopies, oneAuthoredLevel));
    CHECK(empty.output().levels.at(1).triangles == 0);
}

TEST_CASE("open borders do not move, and a level that is stuck says why, also on a hit") {
    const Project project;
    const std::string graph =
        graphOf(R"("out": { "op": "mesh.grid", "cells": 20 })", R"("lods": [{ "distance": 5, "auto": 0.01 }])");
    const Cooked cooked = project.cook(graph);
    CHECK(Surface(*cooked.frame(0, 1)).openEdges() == 80);
    CHECK_SAYS(cooked.warnings, "reaches a ratio of 0.");
    CHECK_SAYS(cooked.warnings, "80 open border edges");
    CHECK(project.cook(graph).warnings == cooked.warnings);
}

TEST_CASE("an instanced mesh is reduced once, and its error grows with its scale") {
    const Project project;
    const Cooked small = cookScaledBalls(project, 1);
    CHECK(small.output().levels[1].triangles == 240);
    CHECK(small.frame(0, 1)->shapes[0].instances.rows == 100);

    const Cooked large = cookScaledBalls(project, 10);
    CHECK(large.output().levels[1].error == Approx(10 * small.output().levels[1].error));
}

TEST_CASE("meshes and instances that depend on time bake to sequences") {
    const Project project;
    const std::string nodes = R"x(
        "ball": { "op": "mesh.sphere", "radius": "1 + time", "segments": "40 + div(frame, 20)", "rings": 30 },
        "box": { "op": "mesh.cube" },
        "drops": { "op": "particles.simulate", "rate": 10 },
        "copies": { "op": "geo.instance", "in": "@box", "on": "@drops" },
        "out": { "op": "geo.merge", "in": ["@ball", "@copies"] })x";
    const std::string lods = R"("lods": [{ "distance": 9, "auto": 0.5 }])";
    const Cooked cooked = project.cook(graphOf(nodes, lods, loopingTimelineOf(10, 45)));
    CHECK(cooked.output().loop);

    constexpr double unitBallVolume = 4.18879;
    for (const std::size_t index : {44U, 0U, 21U, 33U}) {
        const double radius = 1 + static_cast<double>(index) / 10;
        const double boxCount = static_cast<double>(index) + 1;
        const auto full = cooked.frame(index);
        const auto reduced = cooked.frame(index, /*level=*/1);
        const Surface surface(*full);
        CHECK(surface.volume() == Approx(unitBallVolume * radius * radius * radius + boxCount).epsilon(0.01));
        CHECK(surface.openEdges() == 0);
        CHECK(reduced->shapes[0].mesh.indexCount() * 2 <= full->shapes[0].mesh.indexCount());
    }
    CHECK(cooked.output().bounds->max[1] == Approx(5.4).epsilon(0.001));
}

TEST_CASE("keep and precision decide what a sequence stores") {
    const Project project;
    const std::string nodes = R"x(
        "p": { "op": "points.grid", "count": [900, 1, 1] },
        "out": { "op": "geo.set", "in": "@p",
                 "code": "exact = vec2(rand(id, frame), 1e9 * rand(id)); rough = exact; gone = 1" })x";
    const std::string outputKeys = R"("keep": ["exact", "rough", "size"], "precision": { "rough": 0.01 })";
    const Cooked cooked = project.cook(graphOf(nodes, outputKeys, timelineOf(10, 3)));
    const auto frame = cooked.frame(2);
    CHECK(frame->points.columns.size() == 4);
    CHECK(frame->points.find("id") != nullptr);

    const auto exact = frame->points.floats("exact");
    const auto rough = frame->points.floats("rough");
    float worst = 0;
    for (std::size_t index = 0; index < 1800; ++index) {
        worst = std::max(worst, std::abs(exact[index] - rough[index]));
    }
    CHECK(worst <= 0.01F);
    CHECK(worst > 0.001F);
}

TEST_CASE("a value that is not finite names its node and element, and reaches no file") {
    const Project project;
    const std::string notANumber = R"x(
        "box": { "op": "mesh.cube" },
        "out": { "op": "geo.set", "in": "@box", "code": "position.y = index == 5 ? exp(99) - exp(98) : 0" })x";
    CHECK_SAYS(project.errors(graphOf(notANumber)), "node `out`: `position.y` of element 5 is NaN");

    const std::string overflowing = R"(
        "box": { "op": "mesh.cube", "size": 1e30 },
        "out": { "op": "geo.transform", "in": "@box", "scale": 1e30 })";
    CHECK_SAYS(project.errors(graphOf(overflowing)), "not a finite number");
    CHECK(project.filesIn(".kiln") == std::vector{project.path(".kiln/lock")});
}

}  // namespace kiln::test
