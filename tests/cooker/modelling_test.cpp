#include <numbers>

#include "support/project.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;
using std::numbers::pi;

/// Shapes for the tests to start from; only those that `out` reads are cooked.
runtime::FramePtr make(const std::string& nodes) {
    return cookNodes(R"x("box": { "op": "mesh.cube", "size": 2 }, "sheet": { "op": "mesh.grid", "size": 4, "cells": 4 },
        "ball": { "op": "mesh.sphere", "segments": 64, "rings": 32 }, "ring": { "op": "path.circle", "radius": 0.25, "segments": 64 },
        "square": { "op": "path.polyline", "closed": true, "points": [[-0.5, -0.5, 0], [-0.5, 0.5, 0], [0.5, 0.5, 0], [0.5, -0.5, 0]] },
        "ell": { "op": "path.polyline", "closed": true, "points": [[0, 0, 0], [2, 0, 0], [2, 1, 0], [1, 1, 0], [1, 2, 0], [0, 2, 0]] },
        "rod": { "op": "path.line", "to": [0, 0, -3], "segments": 3 }, "bent": { "op": "path.polyline", "points": [[0, 0, 0], [4, 0, 0], [4, 0, 3]] },)x" +
                     nodes);
}

void checkSolid(const std::string& nodes, double volume, double tolerance = 1e-5, long euler = 2) {
    CAPTURE(nodes);
    const Surface surface(*make(nodes));
    CHECK(surface.volume() == Approx(volume).epsilon(tolerance));
    CHECK(surface.openEdges() == 0);
    CHECK(surface.eulerNumber() == euler);
    CHECK(surface.worstNormal > 0.5);
}

double lengthOf(const std::string& ports) {
    return make(R"("path": { "op": )" + ports + R"(}, "out": { "op": "path.measure", "in": "@path" })")
        ->points.floats("travelled")
        .back();
}

}  // namespace

TEST_CASE("paths have their lengths") {
    CHECK(lengthOf(R"("path.point")") == 0);
    CHECK(lengthOf(R"("path.line", "to": [3, 4, 0])") == 5);
    CHECK(lengthOf(R"("path.arc", "radius": 2, "to": 90, "segments": 200)") == Approx(pi));
    CHECK(lengthOf(R"("path.spiral", "turns": 2, "height": 5, "segments": 900)") == Approx(std::hypot(4 * pi, 5)));
    CHECK(lengthOf(R"("path.from_edges", "in": "@sheet")") == 15);
    CHECK(lengthOf(R"("path.spline", "points": [[0, 0, 0], [1, 0, 0], [9, 0, 0]])") == Approx(9));
}

TEST_CASE("a spline passes smoothly through its points") {
    const auto frame = make(
        R"("out": { "op": "path.spline", "closed": true, "segments": 40, "points": [[0, 0, 0], [3, 1, 0], [3, 0, 4], [-1, 0, 1]] })");
    const auto at = [&](std::size_t row) { return vectorAt(frame->points, "position", row % 160); };
    CHECK(near(at(80), {3, 0, 4}));
    for (std::size_t row = 0; row < 160; ++row) {
        CHECK(glm::dot(glm::normalize(at(row + 1) - at(row)), glm::normalize(at(row + 2) - at(row + 1))) > 0.97);
    }
}

TEST_CASE("paths resample evenly, break where they lose points, and keep running sums and minima") {
    const auto even = make(R"("out": { "op": "path.resample", "in": "@bent", "spacing": 1 })");
    CHECK(even->points.rows == 8);
    const auto turned = make(
        R"x("signs": { "op": "geo.set", "in": "@bent", "code": "rotation.w = index == 1 ? -1 : 1" }, "out": { "op": "path.resample", "in": "@signs", "spacing": 1 })x");
    CHECK(std::abs(turned->points.floats("rotation")[2 * 4 + 3]) == 1);
    CHECK(near(vectorAt(even->points, "position", 5), {4, 0, 1}));
    CHECK(std::ranges::equal(
        make(R"("out": { "op": "geo.delete", "in": "@rod", "where": "index == 1" })")->points.ints("strand"),
        std::vector{0, 1, 1}));
    const auto running = [](const std::string& ports) {
        const auto frame = make(
            R"("two": { "op": "geo.merge", "in": ["@bent", "@bent"] }, "out": { "op": "path.accumulate", "in": "@two", "into": "r", "value": "[3, 1, 2, 7, 9, 4][index]", )" +
            ports + "}");
        return std::vector(frame->points.floats("r").begin(), frame->points.floats("r").end());
    };
    CHECK(running(R"("mode": "sum")") == std::vector<float>{3, 4, 6, 7, 16, 20});
    CHECK(running(R"("mode": "min")") == std::vector<float>{3, 1, 1, 7, 7, 4});
    CHECK(running(R"("mode": "max", "backward": true)") == std::vector<float>{3, 2, 2, 9, 9, 4});
    CHECK(make(R"("out": { "op": "path.from_edges", "in": "@box", "edges": "sharp" })")->points.rows == 24);
}

TEST_CASE("sweeps are closed solids of the right volume") {
    checkSolid(R"("out": { "op": "mesh.sweep", "in": "@rod", "profile": "@ell" })", 9);
    checkSolid(R"("out": { "op": "mesh.sweep", "in": "@rod", "profile": "@ell", "scale": [-1, 1] })", 9);
    checkSolid(R"("out": { "op": "mesh.sweep", "in": "@bent", "profile": "@square" })", 7);
    checkSolid(
        R"("m": { "op": "path.measure", "in": "@rod" }, "out": { "op": "mesh.sweep", "in": "@m", "profile": "@square", "scale": "1 - along" })",
        1);
    checkSolid(
        R"("loop": { "op": "path.circle", "radius": 2, "segments": 128 }, "out": { "op": "mesh.sweep", "in": "@loop", "profile": "@ring" })",
        pi * pi / 4, 0.003, 0);
    checkSolid(
        R"("coil": { "op": "path.spiral", "turns": 2, "height": 5, "segments": 200 }, "out": { "op": "mesh.sweep", "in": "@coil", "profile": "@ring" })",
        std::hypot(4 * pi, 5) * pi / 16, 0.003);
}

TEST_CASE("a sweep with a fixed up stays level, and one without does not twist") {
    const std::string coil =
        R"("coil": { "op": "path.spiral", "turns": 1, "height": 2, "radius": 3, "segments": 100 }, "lane": { "op": "path.line", "from": [-1, 0, 0], "to": [1, 0, 0] },)";
    const auto road =
        make(coil + R"("out": { "op": "mesh.sweep", "in": "@coil", "profile": "@lane", "up": [0, 1, 0] })");
    const auto free = make(coil + R"("out": { "op": "mesh.sweep", "in": "@coil", "profile": "@lane" })");
    const auto leastUpright = [](const runtime::Table& vertices) {
        double least = 1;
        for (std::size_t row = 0; row < vertices.rows; ++row) {
            least = std::min(least, vectorAt(vertices, "normal", row).y);
        }
        return least;
    };
    CHECK(leastUpright(road->shapes[0].mesh.vertices) > 0.98);
    // Over one turn a helix's torsion banks an untwisted frame by 2 pi times the sine of its slope.
    const double slope = std::atan(2 / (6 * pi));
    CHECK(leastUpright(free->shapes[0].mesh.vertices) ==
          Approx(std::cos(2 * pi * std::sin(slope)) * std::cos(slope)).epsilon(0.02));
}

TEST_CASE("lathes, fills and extrusions are closed solids of the right volume") {
    checkSolid(
        R"("p": { "op": "path.polyline", "points": [[0, 0, 0], [1, 0, 0], [1, 2, 0], [0, 2, 0]] }, "out": { "op": "mesh.lathe", "profile": "@p", "segments": 4 })",
        4);
    checkSolid(
        R"("p": { "op": "geo.transform", "in": "@square", "translate": [2, 0, 0] }, "out": { "op": "mesh.lathe", "profile": "@p", "segments": 256 })",
        4 * pi, 0.001, 0);
    checkSolid(
        R"("face": { "op": "mesh.fill", "in": "@ell" }, "out": { "op": "mesh.extrude", "in": "@face", "distance": 2, "solid": true })",
        6);
    checkSolid(R"("out": { "op": "mesh.extrude", "in": "@sheet", "distance": -0.5, "solid": true })", 8);
    checkSolid(
        R"("out": { "op": "mesh.extrude", "in": "@box", "where": "normal.y > 0.5", "distance": 3, "inset": 0.5 })",
        8 + 7);
    checkSolid(R"("out": { "op": "mesh.extrude", "in": "@box", "distance": 0.5 })", 27);
    checkSolid(R"("rim": { "op": "mesh.extrude", "in": "@box", "where": "normal.y > 0.5", "distance": 0, "inset": 0.5 },
        "out": { "op": "mesh.extrude", "in": "@rim", "where": "position.y > 0.9 && max(abs(position.x), abs(position.z)) < 0.5", "distance": -1 })",
               7);
}

TEST_CASE("subdividing, welding, mirroring and repeating keep solids shut") {
    checkSolid(R"("out": { "op": "mesh.subdivide", "in": "@box", "levels": 3 })", 8);
    const Surface round(*make(R"("out": { "op": "mesh.subdivide", "in": "@box", "levels": 3, "smooth": true })"));
    CHECK(round.triangles.size() == 12 * 64);
    CHECK(round.openEdges() == 0);
    CHECK(round.worstNormal > 0.9);
    CHECK(round.volume() < 4);
    checkSolid(
        R"("half": { "op": "geo.keep", "in": "@ball", "where": "position.x > 0" }, "out": { "op": "geo.mirror", "in": "@half" })",
        4 * pi / 3, 0.005);
    checkSolid(
        R"x("loose": { "op": "geo.set", "in": "@box", "code": "position += 0.00001 * rand(index)" }, "out": { "op": "mesh.weld", "in": "@loose" })x",
        8, 1e-4);
    checkSolid(
        R"("out": { "op": "geo.repeat", "in": "@box", "count": 3, "translate": [5, 0, 0], "scale": 0.5, "rotate": [0, 10, 0] })",
        8 + 1 + 0.125, 1e-5, 6);
    CHECK(Surface(*make(R"("out": { "op": "mesh.flip", "in": "@box" })")).volume() == Approx(-8));
    CHECK(
        make(
            R"("w": { "op": "mesh.weld", "in": "@box", "keep_seams": false }, "u": { "op": "geo.set", "in": "@w", "code": "uv = 0" }, "out": { "op": "geo.set", "in": "@u" })")
            ->shapes[0]
            .mesh.vertices.rows == 8);
}

TEST_CASE("normals by angle") {
    CHECK(Surface(*make(R"("out": { "op": "mesh.normals", "in": "@ball", "angle": 0 })")).worstNormal > 0.9999);
    CHECK(Surface(*make(R"("out": { "op": "mesh.normals", "in": "@box", "angle": 89 })")).worstNormal == Approx(1));
    CHECK(Surface(*make(R"("out": { "op": "mesh.normals", "in": "@box", "angle": 91 })")).worstNormal ==
          Approx(1 / std::sqrt(3)));
}

TEST_CASE("projected UVs keep their scale and are not mirrored, and an atlas holds them in one cell") {
    for (const std::string mode : {"box", "cylinder"}) {
        const auto frame = make(
            R"("can": { "op": "mesh.cylinder", "height": 4 }, "out": { "op": "uv.project", "in": "@can", "size": 2, "mode": ")" +
            mode + "\" }");
        const runtime::Mesh& mesh = frame->shapes[0].mesh;
        for (std::size_t corner = 0; corner < mesh.indexCount(); ++corner) {
            const std::size_t row = mesh.index(corner);
            CHECK(mesh.vertices.floats("tangent")[row * 4 + 3] == 1);
            if (vectorAt(mesh.vertices, "normal", row).y == 0) {
                CHECK(vectorAt(mesh.vertices, "uv", row).y ==
                      Approx(0.5 - vectorAt(mesh.vertices, "position", row).y / 2));
                CHECK(std::abs(vectorAt(mesh.vertices, "uv", row).x -
                               vectorAt(mesh.vertices, "uv", mesh.index(corner - corner % 3)).x) < 0.11);
            }
        }
    }
    const auto cell = make(
        R"("flat": { "op": "uv.project", "in": "@sheet", "mode": "planar" }, "out": { "op": "uv.atlas", "in": "@flat", "cells": [4, 2], "cell": 6, "padding": 0.1 })");
    const runtime::Table& vertices = cell->shapes[0].mesh.vertices;
    CHECK(near(vectorAt(vertices, "uv", 0), {2.1 / 4, 1.1 / 2, 0}));
    CHECK(std::ranges::max(vertices.floats("uv")) == Approx(1.9 / 2));
}

TEST_CASE("scatter follows its density and keeps its spacing") {
    const auto dense =
        make(R"("out": { "op": "points.scatter", "in": "@sheet", "density": "position.x > 0 ? 300 : 0" })");
    CHECK(dense->points.rows == Approx(2400).epsilon(0.01));
    CHECK(vectorAt(dense->points, "position", 0).x >= 0);
    const auto spaced =
        make(R"x("s": { "op": "points.scatter", "in": "@ball", "density": 400, "spacing": 0.2, "align": true },
        "out": { "op": "geo.set", "in": "@s", "code": "lean = distance(rotate(rotation, vec3(0, 1, 0)), position)" })x");
    CHECK(spaced->points.rows > 150);
    CHECK(std::ranges::max(spaced->points.floats("lean")) < 0.01);
    double nearest = 1;
    for (std::size_t one = 0; one < spaced->points.rows; ++one) {
        for (std::size_t other = 0; other < one; ++other) {
            nearest = std::min(nearest, glm::distance(vectorAt(spaced->points, "position", one),
                                                      vectorAt(spaced->points, "position", other)));
        }
    }
    CHECK(nearest >= 0.2);
}

TEST_CASE("projection, nearest and bounds agree with closed forms") {
    const auto frame = make(
        R"x("cloud": { "op": "points.random", "count": 500, "size": 6 }, "marked": { "op": "geo.set", "in": "@cloud", "code": "was = position" },
        "dropped": { "op": "geo.project", "in": "@marked", "onto": "@box", "direction": [0, -1, 0] }, "m": { "op": "path.measure", "in": "@bent" },
        "out": { "op": "geo.set", "in": "@dropped", "code": [
            "let over = max(abs(was.x), abs(was.z)) < 1",
            "miss = distance(position, over ? vec3(was.x, sign(was.y), was.z) : was) + float(hit != over)",
            "miss += max(distance(nearest(@ball, was).position, normalize(was)) - 0.06, 0)",
            "miss += abs(nearest(@m, vec3(was.x, 1, -1)).travelled - max(was.x, 0)) + abs(nearest(@cloud, was).id - id)",
            "miss += distance(bounds(@bent).max, vec3(4, 0, 3)) + distance(bounds(@box).size, vec3(2))"] })x");
    CHECK(std::ranges::max(frame->points.floats("miss")) < 1e-4);
    CHECK(Surface(
              *make(R"x("out": { "op": "geo.transform", "in": "@box", "translate": [0, "-bounds(@box).min.y", 0] })x"))
              .min.y == 0);
}

TEST_CASE("instances are picked by expression, and a switch cooks only what it passes on") {
    CHECK(
        Surface(
            *make(
                R"("small": { "op": "mesh.cube" }, "out": { "op": "geo.pick", "in": ["@box", "@small"], "on": "@bent", "which": "index" })"))
            .volume() == Approx(17));
    const Project project;
    const std::string graph = graphOf(
        R"("a": { "op": "mesh.cube" }, "b": { "op": "mesh.sphere" }, "out": { "op": "graph.switch", "in": ["@a", "@b"], "index": "$n" })",
        "", R"("inputs": { "n": { "type": "int", "default": 2 } })");
    CHECK(project.cook(graph, {"n=1"}).ran == std::vector<std::string>{"b"});
    CHECK_SAYS(project.errors(graph), "must be 0 to 1");
}

TEST_CASE("flat-shaded and unwelded meshes reduce too, and no level opens or folds") {
    for (const std::string shade : {R"("op": "mesh.normals", "angle": 0)",
                                    R"x("op": "geo.set", "code": "uv = vec2(rand(index))")x", R"("op": "geo.set")"}) {
        CAPTURE(shade);
        const Project project;
        const Cooked cooked = project.cook(graphOf(
            R"x("ball": { "op": "mesh.octahedron", "subdivisions": 4 }, "top": { "op": "mesh.material", "in": "@ball", "name": "a", "where": "position.y > 0.4" },
            "flat": { "op": "mesh.normals", "in": "@top", "angle": 0 }, "out": { )x" +
                shade + (contains(shade, "rand") ? R"(, "in": "@flat" })" : R"(, "in": "@top" })"),
            R"("lods": [{ "distance": 5, "auto": 0.5 }, { "distance": 9, "auto": 0.1 }])"));
        CHECK(cooked.warnings.empty());
        CHECK(cooked.output().levels[2].triangles == Approx(205).epsilon(0.1));
        for (const std::size_t level : {1U, 2U}) {
            CHECK(Surface(*cooked.frame(0, level)).openEdges() == 0);
            CHECK(Surface(*cooked.frame(0, level)).worstNormal > 0.3);
        }
    }
}

TEST_CASE("instances that a scale shears keep their rows and attributes") {
    const auto frame = make(
        R"x("posed": { "op": "geo.set", "in": "@bent", "code": "rotation = euler(vec3(0.3)); heat = index" }, "copies": { "op": "geo.instance", "in": "@box", "on": "@posed" },
        "out": { "op": "geo.transform", "in": "@copies", "scale": [1, 2, 1] })x");
    CHECK(std::ranges::equal(frame->shapes[0].instances.floats("heat"), std::vector<float>{0, 1, 2}));
    CHECK(Surface(*frame).volume() == Approx(48));
}

TEST_CASE("a mirror image of turned instances is the mirror image of their triangles") {
    const std::string nodes =
        R"x("box": { "op": "mesh.cube", "size": [3, 1, 0.5] }, "spot": { "op": "points.grid", "count": 1 },
        "turned": { "op": "geo.set", "in": "@spot", "code": "position = vec3(2, 1, 0); rotation = euler(vec3(0.3, 0.5, 0.9))" },
        "copy": { "op": "geo.instance", "in": "@box", "on": "@turned" }, "out": { "op": "geo.mirror", "in": "@copy" })x";
    const Surface both(*cookNodes(nodes));
    CHECK(both.volume() == doctest::Approx(3));
    for (const auto& corners : both.triangles) {
        CHECK(std::ranges::any_of(both.triangles, [&](const auto& other) {
            return std::ranges::any_of(other, [&](Point corner) { return near(corner, corners[0] * Point(-1, 1, 1)); });
        }));
    }
}

TEST_CASE("points are scattered on a model's finest level only") {
    const auto frame = cookNodes(
        R"("fine": { "op": "mesh.grid", "size": 4 }, "raised": { "op": "geo.transform", "in": "@fine", "translate": [0, 1, 0] },
        "coarse": { "op": "mesh.lod", "in": "@raised", "level": 1 }, "both": { "op": "geo.merge", "in": ["@fine", "@coarse"] },
        "out": { "op": "points.scatter", "in": "@both" })");
    REQUIRE(frame->points.rows > 100);
    for (std::size_t row = 0; row < frame->points.rows; ++row) {
        CHECK(vectorAt(frame->points, "position", row).y == 0);
    }
}

TEST_CASE("a transform that overflows is an error at its node") {
    CHECK_SAYS(
        Project().errors(graphOf(
            R"("box": { "op": "mesh.cube", "size": 1e30 }, "out": { "op": "geo.transform", "in": "@box", "scale": 1e30 })")),
        "is infinite");
}

}  // namespace kiln::test
