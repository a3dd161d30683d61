#include <meshoptimizer.h>

#include "support/report.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

double missesPerTriangle(const runtime::Mesh& mesh) {
    std::vector<unsigned> indices(mesh.indexCount());
    for (std::size_t at = 0; at < indices.size(); ++at) {
        indices[at] = mesh.index(at);
    }
    return meshopt_analyzeVertexCache(indices.data(), indices.size(), mesh.vertices.rows, 16, 0, 0).acmr;
}

}  // namespace

TEST_CASE("a GLB has every attribute, a primitive for each material, and nodes that share a mesh") {
    const Project project;
    const Cooked cooked = project.cook(graphOf(
        R"x("box": { "op": "mesh.cube" }, "tinted": { "op": "geo.set", "in": "@box", "code": "color = vec3(4, 0.5, 0); normal *= 3; heat = 2; n = int(index)" },
        "top": { "op": "mesh.material", "in": "@tinted", "name": "lid", "where": "normal.y > 0.5" }, "spots": { "op": "points.random", "count": 7 },
        "out": { "op": "geo.instance", "in": "@top", "on": "@spots" })x",
        R"("origin": [1000000, 0, 0])"));
    const Json gltf = glbJson(cooked.asset);
    REQUIRE(gltf["meshes"].size() == 1);
    const Json& primitives = gltf["meshes"][0]["primitives"];
    REQUIRE(primitives.size() == 2);
    for (const char* name : {"POSITION", "NORMAL", "TEXCOORD_0", "TANGENT", "COLOR_0", "_HEAT"}) {
        CHECK(primitives[0]["attributes"].contains(name));
    }
    CHECK(gltf["materials"][primitives[1]["material"].get<std::size_t>()]["name"] == "lid");
    CHECK(gltf["accessors"][primitives[1]["indices"].get<std::size_t>()]["count"] == 6);
    CHECK(gltf["nodes"].size() == 8);
    CHECK(gltf["nodes"][0]["translation"][0] == 1e6);
    CHECK(!gltf.contains("extensionsRequired"));
    CHECK(cooked.output().levels[0].triangles == 12);
    CHECK(cooked.frame()->shapes[1].mesh.vertices.floats("color")[0] == 4);
    CHECK(cooked.frame()->shapes[1].mesh.vertices.ints("n")[23] == 23);
}

TEST_CASE("indices are ordered for the vertex cache") {
    const Project project;
    CHECK(missesPerTriangle(project.cookFile(sourcePath("tests/examples/hills.procGraph")).frame()->shapes[0].mesh) <=
          0.8);
    CHECK(missesPerTriangle(
              project.cookFile(sourcePath("tests/examples/boulder.procGraph")).frame(0, 1)->shapes[0].mesh) <= 0.8);
}

TEST_CASE("index 65535 never stands in a 16-bit buffer") {
    for (const auto& [cells, vertices] :
         {std::pair("[254, 256]", 65535), std::pair("[255, 255]", 65536), std::pair("[2, 21834]", 65537)}) {
        const std::string extra =
            vertices == 65537
                ? R"(, "@box", "@pair"] }, "box": { "op": "mesh.cube" }, "pair": { "op": "mesh.grid", "cells": [1, 3] })"
                : "] }";
        const auto frame = cookNodes(std::string(R"("a": { "op": "mesh.grid", "cells": )") + cells +
                                     R"( }, "out": { "op": "geo.merge", "in": ["@a")" + extra);
        CHECK(frame->shapes[0].mesh.vertices.rows == vertices);
        CHECK(frame->shapes[0].mesh.indexSize == (vertices <= 65535 ? 2 : 4));
    }
}

TEST_CASE("tangents run along u, and split where UVs mirror") {
    const auto frame = cookNodes(
        R"x("sheet": { "op": "mesh.grid", "size": 2, "cells": [2, 1] }, "out": { "op": "geo.set", "in": "@sheet", "code": "uv.x = abs(position.x)" })x");
    const runtime::Mesh& mesh = frame->shapes[0].mesh;
    CHECK(mesh.vertices.rows == 8);
    for (std::size_t corner = 0; corner < mesh.indexCount(); ++corner) {
        const double side =
            Surface(*frame).triangles[corner / 3][0].x + Surface(*frame).triangles[corner / 3][2].x > 0 ? 1 : -1;
        const Point tangent = vectorAt(mesh.vertices, "tangent", mesh.index(corner));
        CHECK(near(tangent, {side, 0, 0}));
        // The top of the texture is at -Z on both sides.
        CHECK(near(
            glm::cross(Point(0, 1, 0), tangent) * double{mesh.vertices.floats("tangent")[mesh.index(corner) * 4 + 3]},
            {0, 0, -1}));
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
        CHECK(surface.triangles.size() == output.levels[level].triangles);
        CHECK(std::abs(static_cast<double>(surface.triangles.size()) / 8192 / shares[level] - 1) < 0.1);
        CHECK(surface.openEdges() == 0);
        CHECK(surface.volume() == doctest::Approx(volume).epsilon(0.04));
        CHECK(cooked.frame(0, level)->shapes[0].mesh.parts.size() == 2);
        CHECK((level == 0 ? output.levels[0].error == 0 : output.levels[level].error > output.levels[level - 1].error));
    }
    CHECK(output.levels[3].error < 0.1);
    CHECK(output.levelAt(19.9F) == 0);
    CHECK(output.levelAt(20) == 1);
    CHECK(output.levelAt(1000) == 3);
    CHECK(cooked.warnings.empty());
}

TEST_CASE("authored levels win over automatic ones, and levels must fit together") {
    const Project project;
    const std::string nodes =
        R"("ball": { "op": "mesh.sphere" }, "box": { "op": "mesh.cube", "size": 2 }, "far": { "op": "mesh.lod", "in": "@box", "level": 2 },
        "out": { "op": "geo.merge", "in": ["@ball", "@far"] })";
    const Cooked cooked =
        project.cook(graphOf(nodes, R"("lods": [{ "distance": 5, "auto": 0.5 }, { "distance": 9, "auto": 0.3 }])"));
    CHECK(cooked.output().levels[0].triangles == 960);
    CHECK(cooked.output().levels[1].triangles == 480);
    CHECK(Surface(*cooked.frame(0, 2)).volume() == doctest::Approx(8));
    CHECK(cooked.output().levels[2].error == doctest::Approx(std::sqrt(3) - 1).epsilon(0.02));
    CHECK_SAYS(project.errors(graphOf(nodes, R"("lods": [{ "distance": 5, "auto": 0.5 }])")),
               "level 2, which `lods` does not list");
    CHECK_SAYS(project.errors(graphOf(nodes, R"("lods": [{ "distance": 5 }, { "distance": 9 }])")),
               "no triangles and no `auto`");
    CHECK_SAYS(project.errors(graphOf(R"("out": { "op": "mesh.cube" })", R"("lods": [{ "distance": 5 }])")),
               "no `mesh.lod` leads");
    CHECK(
        project
            .cook(graphOf(
                R"("box": { "op": "mesh.cube" }, "far": { "op": "mesh.lod", "in": "@box", "level": 1 }, "both": { "op": "geo.merge", "in": ["@box", "@far"] },
        "none": { "op": "points.random", "count": 0 }, "copies": { "op": "geo.instance", "in": "@both", "on": "@none" }, "out": { "op": "geo.realize", "in": "@copies" })",
                R"("lods": [{ "distance": 5 }])"))
            .output()
            .levels.at(1)
            .triangles == 0);
    CHECK_SAYS(project.errors(graphOf(nodes, R"("lods": [{ "distance": 5, "auto": 0.5 }, { "distance": 4 }])")),
               "near to far");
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
    const auto cookAt = [](const Project& project, const std::string& scale) {
        return project.cook(graphOf(
            R"("ball": { "op": "mesh.sphere" }, "spots": { "op": "points.random" }, "big": { "op": "geo.set", "in": "@spots", "code": "scale = )" +
                scale + R"(" }, "out": { "op": "geo.instance", "in": "@ball", "on": "@big" })",
            R"("lods": [{ "distance": 5, "auto": 0.25 }])"));
    };
    const Project project;
    const Cooked small = cookAt(project, "1");
    CHECK(small.output().levels[1].triangles == 240);
    CHECK(small.frame(0, 1)->shapes[0].instances.rows == 100);
    CHECK(cookAt(project, "10").output().levels[1].error == doctest::Approx(10 * small.output().levels[1].error));
}

TEST_CASE("meshes and instances that depend on time bake to sequences") {
    const Project project;
    const Cooked cooked = project.cook(graphOf(
        R"x("ball": { "op": "mesh.sphere", "radius": "1 + time", "segments": "40 + div(frame, 20)", "rings": 30 },
        "box": { "op": "mesh.cube" }, "drops": { "op": "particles.simulate", "rate": 10 }, "copies": { "op": "geo.instance", "in": "@box", "on": "@drops" },
        "out": { "op": "geo.merge", "in": ["@ball", "@copies"] })x",
        R"("lods": [{ "distance": 9, "auto": 0.5 }])", R"("timeline": { "fps": 10, "frames": 45, "loop": true })"));
    CHECK(cooked.output().loop);
    for (const std::size_t frame : {44U, 0U, 21U, 33U}) {
        const double radius = 1 + static_cast<double>(frame) / 10;
        CHECK(Surface(*cooked.frame(frame)).volume() ==
              doctest::Approx(4.18879 * radius * radius * radius + static_cast<double>(frame) + 1).epsilon(0.01));
        CHECK(Surface(*cooked.frame(frame)).openEdges() == 0);
        CHECK(cooked.frame(frame, 1)->shapes[0].mesh.indexCount() * 2 <=
              cooked.frame(frame)->shapes[0].mesh.indexCount());
    }
    CHECK(cooked.output().bounds->max[1] == doctest::Approx(5.4).epsilon(0.001));
}

TEST_CASE("keep and precision decide what a sequence stores") {
    const Project project;
    const Cooked cooked = project.cook(graphOf(R"x("p": { "op": "points.grid", "count": [900, 1, 1] },
        "out": { "op": "geo.set", "in": "@p", "code": "exact = vec2(rand(id, frame), 1e9 * rand(id)); rough = exact; gone = 1" })x",
                                               R"("keep": ["exact", "rough", "size"], "precision": { "rough": 0.01 })",
                                               R"("timeline": { "fps": 10, "frames": 3 })"));
    const auto frame = cooked.frame(2);
    CHECK(frame->points.columns.size() == 4);
    CHECK(frame->points.find("id") != nullptr);
    float worst = 0;
    for (std::size_t at = 0; at < 1800; ++at) {
        worst = std::max(worst, std::abs(frame->points.floats("exact")[at] - frame->points.floats("rough")[at]));
    }
    CHECK(worst <= 0.01F);
    CHECK(worst > 0.001F);
}

TEST_CASE("a value that is not finite names its node and element, and reaches no file") {
    const Project project;
    CHECK_SAYS(
        project.errors(graphOf(
            R"x("box": { "op": "mesh.cube" }, "out": { "op": "geo.set", "in": "@box", "code": "position.y = index == 5 ? exp(99) - exp(98) : 0" })x")),
        "node `out`: `position.y` of element 5 is NaN");
    CHECK_SAYS(
        project.errors(graphOf(
            R"("box": { "op": "mesh.cube", "size": 1e30 }, "out": { "op": "geo.transform", "in": "@box", "scale": 1e30 })")),
        "not a finite number");
    CHECK(project.filesIn(".kiln") == std::vector{project.path(".kiln/lock")});
}

}  // namespace kiln::test
