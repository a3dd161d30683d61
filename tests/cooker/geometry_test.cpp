// Tests primitive shapes, transforms, merging and instancing.
#include <fmt/printf.h>

#include <map>
#include <numbers>
#include <set>

#include "support/project.h"
#include "support/surface.h"

namespace kiln::test {

using doctest::Approx;
using std::numbers::pi;

TEST_CASE("closed shapes have their volume and area, wind outward and have no hole") {
    struct ClosedShape {
        std::string ports;
        double volume;
        double area;
        double tolerance = 1e-5;
        long euler = 2;
    };
    const std::vector<ClosedShape> shapes{
        {.ports = R"("mesh.cube", "size": [1, 2, 3])", .volume = 6, .area = 22},
        {.ports = R"("mesh.sphere", "radius": 2, "segments": 96, "rings": 48)",
         .volume = 32 * pi / 3,
         .area = 16 * pi,
         .tolerance = 0.003},
        {.ports = R"("mesh.octahedron")", .volume = 4.0 / 3, .area = 4 * std::sqrt(3)},
        {.ports = R"("mesh.octahedron", "subdivisions": 5)", .volume = 4 * pi / 3, .area = 4 * pi, .tolerance = 0.003},
        {.ports = R"("mesh.cylinder", "radius": 2, "height": 3, "segments": 4, "rings": 3)",
         .volume = 24,
         .area = 16 + 24 * std::sqrt(2)},
        {.ports = R"("mesh.cone", "radius": 3, "height": 4, "segments": 200)",
         .volume = 12 * pi,
         .area = 24 * pi,
         .tolerance = 0.001},
        {.ports = R"("mesh.cone", "radius": 2, "top_radius": 1, "height": 3, "segments": 200)",
         .volume = 7 * pi,
         .area = (5 + 3 * std::sqrt(10)) * pi,
         .tolerance = 0.001},
        {.ports = R"("mesh.torus", "radius": 2, "tube_radius": 0.5, "segments": 96, "sides": 64)",
         .volume = pi * pi,
         .area = 4 * pi * pi,
         .tolerance = 0.004,
         .euler = 0},
        {.ports = R"("mesh.bevelled_box", "size": 3, "bevel": 0.5, "segments": 12)",
         .volume = 8 + 12 + 1.5 * pi + pi / 6,
         .area = 24 + 6 * pi + pi,
         .tolerance = 0.001},
        {.ports = R"("mesh.bevelled_box", "size": 3, "bevel": 0.5, "segments": 0)",
         .volume = 8 + 12 + 3 + 1.0 / 6,
         .area = 24 + 12 * std::sqrt(2) + std::sqrt(3)},
        {.ports = R"("mesh.bevelled_box", "size": 2, "bevel": 5, "segments": 12)",
         .volume = 4 * pi / 3,
         .area = 4 * pi,
         .tolerance = 0.004},
    };

    for (const ClosedShape& shape : shapes) {
        CAPTURE(shape.ports);
        const Surface surface(*cookNodes(R"("out": { "op": )" + shape.ports + "}"));
        CHECK(surface.volume() == Approx(shape.volume).epsilon(shape.tolerance));
        CHECK(surface.area() == Approx(shape.area).epsilon(shape.tolerance));
        CHECK(surface.openEdges() == 0);
        CHECK(surface.eulerNumber() == shape.euler);
        CHECK(surface.worstNormal > 0.5);
        CHECK(near(surface.min, -surface.max));
    }
}

TEST_CASE("sheets face up") {
    const Surface grid(*cookNodes(R"("out": { "op": "mesh.grid", "size": [4, 2], "cells": [13, 50] })"));
    CHECK(grid.triangles.size() == 1300);
    CHECK(grid.area() == Approx(8));
    CHECK(grid.openEdges() == 126);
    CHECK(grid.worstNormal == Approx(1));
    CHECK(near(grid.max, {2, 0, 1}));

    const auto ring = cookNodes(R"("out": { "op": "mesh.disc", "radius": 2, "inner_radius": 1, "segments": 4 })");
    CHECK(Surface(*ring).area() == Approx(6));
    CHECK(Surface(*ring).worstNormal == Approx(1));
    CHECK(near(vectorAt(ring->shapes[0].mesh.vertices, "normal", 0), {0, 1, 0}));
}

TEST_CASE("a transform scales, then rotates, then translates") {
    const auto frame = cookNodes(R"x(
        "p": { "op": "points.grid", "count": 1 },
        "q": { "op": "geo.set", "in": "@p", "code": "position = vec3(0, 1, 0); velocity = position" },
        "out": { "op": "geo.transform", "in": "@q", "scale": [1, 2, 1], "rotate": [90, 90, 0], "translate": [0, 0, 5] })x");
    CHECK(near(positionAt(frame->points, 0), {2, 0, 5}));
    CHECK(near(vectorAt(frame->points, "velocity", 0), {2, 0, 0}));
}

TEST_CASE("mirrored parts stay right side out, and normals follow the inverse transpose") {
    const std::string nodes = R"x(
        "ball": { "op": "mesh.sphere", "segments": 48, "rings": 24 },
        "spot": { "op": "points.grid", "count": 1 },
        "posed": { "op": "geo.set", "in": "@spot", "code": "scale = vec3(-3, 1, 1)" },
        "copy": { "op": "geo.instance", "in": "@ball", "on": "@posed" },)x";
    const std::string transformed = R"("out": { "op": "geo.transform", "in": "@ball", "scale": [-3, 1, 1] })";
    const std::string realized = R"("out": { "op": "geo.realize", "in": "@copy" })";

    for (const std::string& lastNode : {transformed, realized}) {
        const auto frame = cookNodes(nodes + lastNode);
        CHECK(Surface(*frame).volume() == Approx(4 * pi).epsilon(0.01));

        const runtime::Table& vertices = frame->shapes[0].mesh.vertices;
        for (std::size_t row = 0; row < vertices.rows; row += 7) {
            const Point ellipsoidNormal = glm::normalize(positionAt(vertices, row) * Point(1.0 / 9, 1, 1));
            const float handedness = vertices.floats("tangent")[row * 4 + 3];
            CHECK(near(vectorAt(vertices, "normal", row), ellipsoidNormal));
            CHECK(handedness == -1);
        }
    }
}

TEST_CASE("moved meshes get fresh normals: hard edges stay hard and seams stay smooth") {
    const Surface sheared(*cookNodes(R"(
        "box": { "op": "mesh.cube" },
        "out": { "op": "geo.set", "in": "@box", "code": "position.x += position.y" })"));
    CHECK(sheared.worstNormal > 0.9999);

    constexpr const char* roughened = R"x(
        "ball": %s,
        "out": { "op": "geo.set", "in": "@ball", "code": "position += normal * 0.2 * noise(position + 0.4)" })x";
    for (const char* shape : {R"({ "op": "mesh.sphere" })", R"({ "op": "mesh.octahedron", "subdivisions": 3 })"}) {
        const auto frame = cookNodes(fmt::sprintf(roughened, shape));
        const runtime::Table& vertices = frame->shapes[0].mesh.vertices;

        // The vertices on both sides of a seam share their position, and must share their normal.
        std::map<std::array<double, 3>, Point> firstNormals;
        for (std::size_t row = 0; row < vertices.rows; ++row) {
            const Point position = positionAt(vertices, row);
            const Point normal = vectorAt(vertices, "normal", row);
            const std::array<double, 3> key{position.x, position.y, position.z};
            firstNormals.try_emplace(key, normal);
            CHECK(firstNormals.at(key) == normal);
        }
        CHECK(firstNormals.size() < vertices.rows);
        CHECK(Surface(*frame).worstNormal > 0.9);
    }
}

TEST_CASE("random points fill their box, and a larger count keeps the earlier ones") {
    const auto few = cookNodes(R"("out": { "op": "points.random", "count": 10, "size": [4, 0, 2], "seed": 3 })");
    const auto many = cookNodes(R"("out": { "op": "points.random", "count": 2000, "size": [4, 0, 2], "seed": 3 })");
    CHECK(std::ranges::equal(few->points.floats("position"), many->points.floats("position").first(30)));
    CHECK(many->points.ints("id")[1999] == 1999);
    CHECK(largestIn(many->points, "position") == Approx(2).epsilon(0.01));
    CHECK(smallestIn(many->points, "position") >= -2);
}

TEST_CASE("merging spreads ids and fills missing attributes with defaults") {
    const auto frame = cookNodes(R"(
        "a": { "op": "points.random", "count": 2 },
        "b": { "op": "geo.set", "in": "@a", "code": "heat = 7; scale = 3" },
        "out": { "op": "geo.merge", "in": ["@a", "@b", "@a"] })");
    CHECK(std::ranges::equal(frame->points.ints("id"), std::vector{0, 3, 1, 4, 2, 5}));
    CHECK(std::ranges::equal(frame->points.floats("heat"), std::vector<float>{0, 0, 7, 7, 0, 0}));
    CHECK(frame->points.floats("scale")[0] == 1);
}

TEST_CASE("instances, nested and sheared ones too, realize to the surface that they show") {
    const std::string nodes = R"x(
        "box": { "op": "mesh.cube" },
        "spots": { "op": "points.random", "count": 4, "size": 9 },
        "posed": { "op": "geo.set", "in": "@spots",
                   "code": "rotation = euler(position); scale = 0.5; color = vec3(0.5); heat = id" },
        "row": { "op": "geo.instance", "in": "@box", "on": "@posed" },
        "both": { "op": "geo.merge", "in": ["@row", "@box"] },
        "rows": { "op": "geo.instance", "in": "@both", "on": "@posed" },
        "all": { "op": "geo.transform", "in": "@rows", "scale": [1, -2, 3], "rotate": [10, 20, 30] },)x";
    const auto kept = cookNodes(nodes + R"("out": { "op": "geo.set", "in": "@all" })");
    const auto flat = cookNodes(nodes + R"("out": { "op": "geo.realize", "in": "@all" })");
    CHECK(flat->shapes.size() == 1);

    // Each of the four copies at half size holds one whole box and four half-size ones. The transform scales by 6.
    CHECK(Surface(*kept).volume() == Approx(6 * 4 * (1 + 4.0 / 8) / 8));
    CHECK(Surface(*flat).volume() == Approx(Surface(*kept).volume()));
    CHECK(near(Surface(*flat).min, Surface(*kept).min, 1e-4));
    CHECK(smallestIn(flat->shapes[0].mesh.vertices, "color") == 0.25F);
    CHECK(largestIn(flat->shapes[0].mesh.vertices, "heat") == 3);
}

}  // namespace kiln::test
