// Tests the modelling ops for paths and meshes, mostly by the volume and the topology of what they make.
#include <fmt/printf.h>

#include <numbers>

#include "support/project.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;
using std::numbers::pi;

/// Shapes for the tests to start from. Only those that `out` reads are cooked.
const std::string startingShapes = R"(
    "box": { "op": "mesh.cube", "size": 2 },
    "sheet": { "op": "mesh.grid", "size": 4, "cells": 4 },
    "ball": { "op": "mesh.sphere", "segments": 64, "rings": 32 },
    "ring": { "op": "path.circle", "radius": 0.25, "segments": 64 },
    "square": { "op": "path.polyline", "closed": true,
                "points": [[-0.5, -0.5, 0], [-0.5, 0.5, 0], [0.5, 0.5, 0], [0.5, -0.5, 0]] },
    "ell": { "op": "path.polyline", "closed": true,
             "points": [[0, 0, 0], [2, 0, 0], [2, 1, 0], [1, 1, 0], [1, 2, 0], [0, 2, 0]] },
    "rod": { "op": "path.line", "to": [0, 0, -3], "segments": 3 },
    "bent": { "op": "path.polyline", "points": [[0, 0, 0], [4, 0, 0], [4, 0, 3]] },)";

runtime::FramePtr cookWithShapes(const std::string& nodes) { return cookNodes(startingShapes + nodes); }

Surface modelledSurface(const std::string& nodes) { return Surface(*cookWithShapes(nodes)); }

struct ExpectedSolid {
    double volume = 0;
    double tolerance = 1e-5;
    long euler = 2;
};

void checkSolid(const std::string& nodes, const ExpectedSolid& expected) {
    CAPTURE(nodes);
    const Surface surface = modelledSurface(nodes);
    CHECK(surface.volume() == Approx(expected.volume).epsilon(expected.tolerance));
    CHECK(surface.openEdges() == 0);
    CHECK(surface.eulerNumber() == expected.euler);
    CHECK(surface.worstNormal > 0.5);
}

double pathLength(const std::string& opAndPorts) {
    constexpr const char* nodes = R"(
        "path": { "op": %s },
        "out": { "op": "path.measure", "in": "@path" })";
    const auto frame = cookWithShapes(fmt::sprintf(nodes, opAndPorts));
    return frame->points.floats("travelled").back();
}

/// Accumulates 3, 1, 2 along one path and 7, 9, 4 along another.
std::vector<float> accumulatedAlongTwoPaths(const std::string& ports) {
    constexpr const char* nodes = R"(
        "two": { "op": "geo.merge", "in": ["@bent", "@bent"] },
        "out": { "op": "path.accumulate", "in": "@two", "into": "r", "value": "[3, 1, 2, 7, 9, 4][index]", %s })";
    const auto frame = cookWithShapes(fmt::sprintf(nodes, ports));
    return floatsIn(frame->points, "r");
}

/// The least Y of any vertex normal.
double leastUprightNormal(const runtime::FramePtr& frame) {
    const runtime::Table& vertices = frame->shapes[0].mesh.vertices;
    double least = 1;
    for (std::size_t row = 0; row < vertices.rows; ++row) {
        least = std::min(least, vectorAt(vertices, "normal", row).y);
    }
    return least;
}

bool hasCornerAt(const Surface& surface, Point place) {
    for (const Surface::Triangle& triangle : surface.triangles) {
        for (const Point corner : triangle) {
            if (near(corner, place)) {
                return true;
            }
        }
    }
    return false;
}

}  // namespace

TEST_CASE("paths have their lengths") {
    CHECK(pathLength(R"("path.point")") == 0);
    CHECK(pathLength(R"("path.line", "to": [3, 4, 0])") == 5);
    CHECK(pathLength(R"("path.arc", "radius": 2, "to": 90, "segments": 200)") == Approx(pi));
    CHECK(pathLength(R"("path.spiral", "turns": 2, "height": 5, "segments": 900)") == Approx(std::hypot(4 * pi, 5)));
    CHECK(pathLength(R"("path.from_edges", "in": "@sheet")") == 15);
    CHECK(pathLength(R"("path.spline", "points": [[0, 0, 0], [1, 0, 0], [9, 0, 0]])") == Approx(9));
}

TEST_CASE("a spline passes smoothly through its points") {
    const auto frame = cookWithShapes(R"(
        "out": { "op": "path.spline", "closed": true, "segments": 40,
                 "points": [[0, 0, 0], [3, 1, 0], [3, 0, 4], [-1, 0, 1]] })");
    constexpr std::size_t pointCount = 160;
    const auto pointAt = [&](std::size_t row) { return positionAt(frame->points, row % pointCount); };
    CHECK(near(pointAt(80), {3, 0, 4}));

    for (std::size_t row = 0; row < pointCount; ++row) {
        const Point incoming = glm::normalize(pointAt(row + 1) - pointAt(row));
        const Point outgoing = glm::normalize(pointAt(row + 2) - pointAt(row + 1));
        CHECK(glm::dot(incoming, outgoing) > 0.97);
    }
}

TEST_CASE("paths resample evenly, break where they lose points, and keep running sums and minima") {
    const auto even = cookWithShapes(R"("out": { "op": "path.resample", "in": "@bent", "spacing": 1 })");
    CHECK(even->points.rows == 8);
    CHECK(near(positionAt(even->points, 5), {4, 0, 1}));

    // Opposite quaternions are the same rotation, so blending them must not cancel out.
    const auto turned = cookWithShapes(R"(
        "signs": { "op": "geo.set", "in": "@bent", "code": "rotation.w = index == 1 ? -1 : 1" },
        "out": { "op": "path.resample", "in": "@signs", "spacing": 1 })");
    const float halfwayW = turned->points.floats("rotation")[2 * 4 + 3];
    CHECK(std::abs(halfwayW) == 1);

    const auto broken = cookWithShapes(R"("out": { "op": "geo.delete", "in": "@rod", "where": "index == 1" })");
    CHECK(std::ranges::equal(broken->points.ints("strand"), std::vector{0, 1, 1}));

    CHECK(accumulatedAlongTwoPaths(R"("mode": "sum")") == std::vector<float>{3, 4, 6, 7, 16, 20});
    CHECK(accumulatedAlongTwoPaths(R"("mode": "min")") == std::vector<float>{3, 1, 1, 7, 7, 4});
    CHECK(accumulatedAlongTwoPaths(R"("mode": "max", "backward": true)") == std::vector<float>{3, 2, 2, 9, 9, 4});

    const auto edges = cookWithShapes(R"("out": { "op": "path.from_edges", "in": "@box", "edges": "sharp" })");
    CHECK(edges->points.rows == 24);
}

TEST_CASE("sweeps are closed solids of the right volume") {
    checkSolid(R"("out": { "op": "mesh.sweep", "in": "@rod", "profile": "@ell" })", {.volume = 9});
    checkSolid(R"("out": { "op": "mesh.sweep", "in": "@rod", "profile": "@ell", "scale": [-1, 1] })", {.volume = 9});
    checkSolid(R"("out": { "op": "mesh.sweep", "in": "@bent", "profile": "@square" })", {.volume = 7});

    const std::string pyramid = R"(
        "m": { "op": "path.measure", "in": "@rod" },
        "out": { "op": "mesh.sweep", "in": "@m", "profile": "@square", "scale": "1 - along" })";
    checkSolid(pyramid, {.volume = 1});

    const std::string torus = R"(
        "loop": { "op": "path.circle", "radius": 2, "segments": 128 },
        "out": { "op": "mesh.sweep", "in": "@loop", "profile": "@ring" })";
    checkSolid(torus, {.volume = pi * pi / 4, .tolerance = 0.003, .euler = 0});

    const std::string spring = R"(
        "coil": { "op": "path.spiral", "turns": 2, "height": 5, "segments": 200 },
        "out": { "op": "mesh.sweep", "in": "@coil", "profile": "@ring" })";
    const double springLength = std::hypot(4 * pi, 5);
    checkSolid(spring, {.volume = springLength * pi / 16, .tolerance = 0.003});
}

TEST_CASE("a sweep with a fixed up stays level, and one without does not twist") {
    const std::string coil = R"(
        "coil": { "op": "path.spiral", "turns": 1, "height": 2, "radius": 3, "segments": 100 },
        "lane": { "op": "path.line", "from": [-1, 0, 0], "to": [1, 0, 0] },)";
    const auto level =
        cookWithShapes(coil + R"("out": { "op": "mesh.sweep", "in": "@coil", "profile": "@lane", "up": [0, 1, 0] })");
    CHECK(leastUprightNormal(level) > 0.98);

    // Over one turn a helix's torsion banks an untwisted frame by 2 pi times the sine of its slope.
    const auto untwisted = cookWithShapes(coil + R"("out": { "op": "mesh.sweep", "in": "@coil", "profile": "@lane" })");
    const double slope = std::atan(2 / (6 * pi));
    const double bank = 2 * pi * std::sin(slope);
    CHECK(leastUprightNormal(untwisted) == Approx(std::cos(bank) * std::cos(slope)).epsilon(0.02));
}

TEST_CASE("lathes, fills and extrusions are closed solids of the right volume") {
    const std::string squarePillar = R"(
        "p": { "op": "path.polyline", "points": [[0, 0, 0], [1, 0, 0], [1, 2, 0], [0, 2, 0]] },
        "out": { "op": "mesh.lathe", "profile": "@p", "segments": 4 })";
    checkSolid(squarePillar, {.volume = 4});

    const std::string washer = R"(
        "p": { "op": "geo.transform", "in": "@square", "translate": [2, 0, 0] },
        "out": { "op": "mesh.lathe", "profile": "@p", "segments": 256 })";
    checkSolid(washer, {.volume = 4 * pi, .tolerance = 0.001, .euler = 0});

    const std::string prism = R"(
        "face": { "op": "mesh.fill", "in": "@ell" },
        "out": { "op": "mesh.extrude", "in": "@face", "distance": 2, "solid": true })";
    checkSolid(prism, {.volume = 6});
    checkSolid(R"("out": { "op": "mesh.extrude", "in": "@sheet", "distance": -0.5, "solid": true })", {.volume = 8});
    checkSolid(R"("out": { "op": "mesh.extrude", "in": "@box", "distance": 0.5 })", {.volume = 27});

    const std::string tapered =
        R"("out": { "op": "mesh.extrude", "in": "@box", "where": "normal.y > 0.5", "distance": 3, "inset": 0.5 })";
    checkSolid(tapered, {.volume = 8 + 7});

    const std::string hollowed = R"x(
        "rim": { "op": "mesh.extrude", "in": "@box", "where": "normal.y > 0.5", "distance": 0, "inset": 0.5 },
        "out": { "op": "mesh.extrude", "in": "@rim", "distance": -1,
                 "where": "position.y > 0.9 && max(abs(position.x), abs(position.z)) < 0.5" })x";
    checkSolid(hollowed, {.volume = 7});
}

TEST_CASE("subdividing, welding, mirroring and repeating keep solids shut") {
    checkSolid(R"("out": { "op": "mesh.subdivide", "in": "@box", "levels": 3 })", {.volume = 8});
    const Surface round(
        *cookWithShapes(R"("out": { "op": "mesh.subdivide", "in": "@box", "levels": 3, "smooth": true })"));
    CHECK(round.triangles.size() == 12 * 64);
    CHECK(round.openEdges() == 0);
    CHECK(round.worstNormal > 0.9);
    CHECK(round.volume() < 4);

    const std::string mirroredHalf = R"(
        "half": { "op": "geo.keep", "in": "@ball", "where": "position.x > 0" },
        "out": { "op": "geo.mirror", "in": "@half" })";
    checkSolid(mirroredHalf, {.volume = 4 * pi / 3, .tolerance = 0.005});

    const std::string welded = R"x(
        "loose": { "op": "geo.set", "in": "@box", "code": "position += 0.00001 * rand(index)" },
        "out": { "op": "mesh.weld", "in": "@loose" })x";
    checkSolid(welded, {.volume = 8, .tolerance = 1e-4});

    const std::string repeated = R"(
        "out": { "op": "geo.repeat", "in": "@box", "count": 3,
                 "translate": [5, 0, 0], "scale": 0.5, "rotate": [0, 10, 0] })";
    checkSolid(repeated, {.volume = 8 + 1 + 0.125, .euler = 6});
    CHECK(modelledSurface(R"("out": { "op": "mesh.flip", "in": "@box" })").volume() == Approx(-8));

    const auto seamless = cookWithShapes(R"(
        "w": { "op": "mesh.weld", "in": "@box", "keep_seams": false },
        "u": { "op": "geo.set", "in": "@w", "code": "uv = 0" },
        "out": { "op": "geo.set", "in": "@u" })");
    CHECK(seamless->shapes[0].mesh.vertices.rows == 8);
}

TEST_CASE("normals by angle") {
    const Surface facetedBall = modelledSurface(R"("out": { "op": "mesh.normals", "in": "@ball", "angle": 0 })");
    const Surface hardBox = modelledSurface(R"("out": { "op": "mesh.normals", "in": "@box", "angle": 89 })");
    const Surface softBox = modelledSurface(R"("out": { "op": "mesh.normals", "in": "@box", "angle": 91 })");
    CHECK(facetedBall.worstNormal > 0.9999);
    CHECK(hardBox.worstNormal == Approx(1));
    CHECK(softBox.worstNormal == Approx(1 / std::sqrt(3)));
}

TEST_CASE("projected UVs keep their scale and are not mirrored, and an atlas holds them in one cell") {
    constexpr const char* projectedCan = R"(
        "can": { "op": "mesh.cylinder", "height": 4 },
        "out": { "op": "uv.project", "in": "@can", "size": 2, "mode": "%s" })";
    for (const char* mode : {"box", "cylinder"}) {
        const auto frame = cookWithShapes(fmt::sprintf(projectedCan, mode));
        const runtime::Mesh& mesh = frame->shapes[0].mesh;
        for (std::size_t corner = 0; corner < mesh.indexCount(); ++corner) {
            const std::size_t row = mesh.index(corner);
            const float handedness = mesh.vertices.floats("tangent")[row * 4 + 3];
            CHECK(handedness == 1);

            const bool isOnSide = vectorAt(mesh.vertices, "normal", row).y == 0;
            if (isOnSide) {
                const std::size_t firstRowOfTriangle = mesh.index(corner - corner % 3);
                const Point uv = vectorAt(mesh.vertices, "uv", row);
                const Point firstUv = vectorAt(mesh.vertices, "uv", firstRowOfTriangle);
                CHECK(uv.y == Approx(0.5 - positionAt(mesh.vertices, row).y / 2));
                CHECK(std::abs(uv.x - firstUv.x) < 0.11);
            }
        }
    }

    const auto cell = cookWithShapes(R"(
        "flat": { "op": "uv.project", "in": "@sheet", "mode": "planar" },
        "out": { "op": "uv.atlas", "in": "@flat", "cells": [4, 2], "cell": 6, "padding": 0.1 })");
    const runtime::Table& vertices = cell->shapes[0].mesh.vertices;
    CHECK(near(vectorAt(vertices, "uv", 0), {2.1 / 4, 1.1 / 2, 0}));
    CHECK(largestIn(vertices, "uv") == Approx(1.9 / 2));
}

TEST_CASE("scatter follows its density and keeps its spacing") {
    const auto dense =
        cookWithShapes(R"("out": { "op": "points.scatter", "in": "@sheet", "density": "position.x > 0 ? 300 : 0" })");
    CHECK(dense->points.rows == Approx(2400).epsilon(0.01));
    CHECK(positionAt(dense->points, 0).x >= 0);

    const auto spaced = cookWithShapes(R"x(
        "s": { "op": "points.scatter", "in": "@ball", "density": 400, "spacing": 0.2, "align": true },
        "out": { "op": "geo.set", "in": "@s", "code": "lean = distance(rotate(rotation, vec3(0, 1, 0)), position)" })x");
    CHECK(spaced->points.rows > 150);
    CHECK(largestIn(spaced->points, "lean") < 0.01);

    const std::vector<Point> positions = positionsIn(spaced->points);
    double nearest = 1;
    for (std::size_t one = 0; one < positions.size(); ++one) {
        for (std::size_t other = 0; other < one; ++other) {
            nearest = std::min(nearest, glm::distance(positions[one], positions[other]));
        }
    }
    CHECK(nearest >= 0.2);
}

TEST_CASE("projection, nearest and bounds agree with closed forms") {
    // The attribute `miss` adds up how far each query is from its closed form.
    const auto frame = cookWithShapes(R"x(
        "cloud": { "op": "points.random", "count": 500, "size": 6 },
        "marked": { "op": "geo.set", "in": "@cloud", "code": "was = position" },
        "dropped": { "op": "geo.project", "in": "@marked", "onto": "@box", "direction": [0, -1, 0] },
        "m": { "op": "path.measure", "in": "@bent" },
        "out": { "op": "geo.set", "in": "@dropped", "code": [
            "let over = max(abs(was.x), abs(was.z)) < 1",
            "miss = distance(position, over ? vec3(was.x, sign(was.y), was.z) : was) + float(hit != over)",
            "miss += max(distance(nearest(@ball, was).position, normalize(was)) - 0.06, 0)",
            "miss += abs(nearest(@m, vec3(was.x, 1, -1)).travelled - max(was.x, 0)) + abs(nearest(@cloud, was).id - id)",
            "miss += distance(bounds(@bent).max, vec3(4, 0, 3)) + distance(bounds(@box).size, vec3(2))"] })x");
    CHECK(largestIn(frame->points, "miss") < 1e-4);

    const Surface standing = modelledSurface(
        R"x("out": { "op": "geo.transform", "in": "@box", "translate": [0, "-bounds(@box).min.y", 0] })x");
    CHECK(standing.min.y == 0);
}

TEST_CASE("instances are picked by expression, and a switch cooks only what it passes on") {
    const Surface picked = modelledSurface(R"(
        "small": { "op": "mesh.cube" },
        "out": { "op": "geo.pick", "in": ["@box", "@small"], "on": "@bent", "which": "index" })");
    CHECK(picked.volume() == Approx(17));

    const Project project;
    const std::string nodes = R"(
        "a": { "op": "mesh.cube" },
        "b": { "op": "mesh.sphere" },
        "out": { "op": "graph.switch", "in": ["@a", "@b"], "index": "$n" })";
    const std::string graph =
        graphOf(nodes, /*outputKeys=*/"", R"("inputs": { "n": { "type": "int", "default": 2 } })");
    CHECK(project.cook(graph, {"n=1"}).ran == std::vector<std::string>{"b"});
    CHECK_SAYS(project.errors(graph), "must be 0 to 1");
}

TEST_CASE("flat-shaded and unwelded meshes reduce too, and no level opens or folds") {
    const std::string nodes = R"(
        "ball": { "op": "mesh.octahedron", "subdivisions": 4 },
        "top": { "op": "mesh.material", "in": "@ball", "name": "a", "where": "position.y > 0.4" },
        "flat": { "op": "mesh.normals", "in": "@top", "angle": 0 },)";
    const std::string lods = R"("lods": [{ "distance": 5, "auto": 0.5 }, { "distance": 9, "auto": 0.1 }])";
    const std::string flatShaded = R"("out": { "op": "mesh.normals", "angle": 0, "in": "@top" })";
    const std::string unwelded = R"x("out": { "op": "geo.set", "code": "uv = vec2(rand(index))", "in": "@flat" })x";
    const std::string smooth = R"("out": { "op": "geo.set", "in": "@top" })";

    for (const std::string& lastNode : {flatShaded, unwelded, smooth}) {
        CAPTURE(lastNode);
        const Project project;
        const Cooked cooked = project.cook(graphOf(nodes + lastNode, lods));
        CHECK(cooked.warnings.empty());
        CHECK(cooked.output().levels[2].triangles == Approx(205).epsilon(0.1));
        for (const std::size_t level : {1U, 2U}) {
            CHECK(Surface(*cooked.frame(0, level)).openEdges() == 0);
            CHECK(Surface(*cooked.frame(0, level)).worstNormal > 0.3);
        }
    }
}

TEST_CASE("instances that a scale shears keep their rows and attributes") {
    const auto frame = cookWithShapes(R"x(
        "posed": { "op": "geo.set", "in": "@bent", "code": "rotation = euler(vec3(0.3)); heat = index" },
        "copies": { "op": "geo.instance", "in": "@box", "on": "@posed" },
        "out": { "op": "geo.transform", "in": "@copies", "scale": [1, 2, 1] })x");
    CHECK(std::ranges::equal(frame->shapes[0].instances.floats("heat"), std::vector<float>{0, 1, 2}));
    CHECK(Surface(*frame).volume() == Approx(48));
}

TEST_CASE("a mirror image of turned instances is the mirror image of their triangles") {
    const Surface both(*cookNodes(R"x(
        "box": { "op": "mesh.cube", "size": [3, 1, 0.5] },
        "spot": { "op": "points.grid", "count": 1 },
        "turned": { "op": "geo.set", "in": "@spot",
                    "code": "position = vec3(2, 1, 0); rotation = euler(vec3(0.3, 0.5, 0.9))" },
        "copy": { "op": "geo.instance", "in": "@box", "on": "@turned" },
        "out": { "op": "geo.mirror", "in": "@copy" })x"));
    CHECK(both.volume() == Approx(3));
    for (const Surface::Triangle& triangle : both.triangles) {
        const Point mirrored = triangle[0] * Point(-1, 1, 1);
        CHECK(hasCornerAt(both, mirrored));
    }
}

TEST_CASE("points are scattered on a model's finest level only") {
    const auto frame = cookNodes(R"(
        "fine": { "op": "mesh.grid", "size": 4 },
        "raised": { "op": "geo.transform", "in": "@fine", "translate": [0, 1, 0] },
        "coarse": { "op": "mesh.lod", "in": "@raised", "level": 1 },
        "both": { "op": "geo.merge", "in": ["@fine", "@coarse"] },
        "out": { "op": "points.scatter", "in": "@both" })");
    REQUIRE(frame->points.rows > 100);
    for (std::size_t row = 0; row < frame->points.rows; ++row) {
        CHECK(positionAt(frame->points, row).y == 0);
    }
}

TEST_CASE("a transform that overflows is an error at its node") {
    const std::string nodes = R"(
        "box": { "op": "mesh.cube", "size": 1e30 },
        "out": { "op": "geo.transform", "in": "@box", "scale": 1e30 })";
    CHECK_SAYS(Project().errors(graphOf(nodes)), "is infinite");
}

}  // namespace kiln::test
