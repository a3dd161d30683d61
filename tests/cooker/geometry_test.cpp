#include <numbers>
#include <set>

#include "support/project.h"
#include "support/surface.h"

namespace kiln::test {

using doctest::Approx;
using std::numbers::pi;

TEST_CASE("closed shapes have their volume and area, wind outward and have no hole") {
    struct Shape {
        std::string ports;
        double volume;
        double area;
        double tolerance = 1e-5;
        long euler = 2;
    };
    for (const Shape& shape : std::vector<Shape>{
             {R"("mesh.cube", "size": [1, 2, 3])", 6, 22},
             {R"("mesh.sphere", "radius": 2, "segments": 96, "rings": 48)", 32 * pi / 3, 16 * pi, 0.003},
             {R"("mesh.octahedron")", 4.0 / 3, 4 * std::sqrt(3)},
             {R"("mesh.octahedron", "subdivisions": 5)", 4 * pi / 3, 4 * pi, 0.003},
             {R"("mesh.cylinder", "radius": 2, "height": 3, "segments": 4, "rings": 3)", 24, 16 + 24 * std::sqrt(2)},
             {R"("mesh.cone", "radius": 3, "height": 4, "segments": 200)", 12 * pi, 24 * pi, 0.001},
             {R"("mesh.cone", "radius": 2, "top_radius": 1, "height": 3, "segments": 200)", 7 * pi,
              (5 + 3 * std::sqrt(10)) * pi, 0.001},
             {R"("mesh.torus", "radius": 2, "tube_radius": 0.5, "segments": 96, "sides": 64)", pi * pi, 4 * pi * pi,
              0.004, 0},
             {R"("mesh.bevelled_box", "size": 3, "bevel": 0.5, "segments": 12)", 8 + 12 + 1.5 * pi + pi / 6,
              24 + 6 * pi + pi, 0.001},
             {R"("mesh.bevelled_box", "size": 3, "bevel": 0.5, "segments": 0)", 8 + 12 + 3 + 1.0 / 6,
              24 + 12 * std::sqrt(2) + std::sqrt(3)},
             {R"("mesh.bevelled_box", "size": 2, "bevel": 5, "segments": 12)", 4 * pi / 3, 4 * pi, 0.004},
         }) {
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
    const auto frame = cookNodes(
        R"x("p": { "op": "points.grid", "count": 1 }, "q": { "op": "geo.set", "in": "@p", "code": "position = vec3(0, 1, 0); velocity = position" },
        "out": { "op": "geo.transform", "in": "@q", "scale": [1, 2, 1], "rotate": [90, 90, 0], "translate": [0, 0, 5] })x");
    CHECK(near(vectorAt(frame->points, "position", 0), {2, 0, 5}));
    CHECK(near(vectorAt(frame->points, "velocity", 0), {2, 0, 0}));
}

TEST_CASE("mirrored parts stay right side out, and normals follow the inverse transpose") {
    const std::string ball =
        R"x("ball": { "op": "mesh.sphere", "segments": 48, "rings": 24 }, "spot": { "op": "points.grid", "count": 1 },
        "posed": { "op": "geo.set", "in": "@spot", "code": "scale = vec3(-3, 1, 1)" }, "copy": { "op": "geo.instance", "in": "@ball", "on": "@posed" },)x";
    for (const char* out : {R"("out": { "op": "geo.transform", "in": "@ball", "scale": [-3, 1, 1] })",
                            R"("out": { "op": "geo.realize", "in": "@copy" })"}) {
        const auto frame = cookNodes(ball + out);
        CHECK(Surface(*frame).volume() == Approx(4 * pi).epsilon(0.01));
        const runtime::Table& vertices = frame->shapes[0].mesh.vertices;
        for (std::size_t row = 0; row < vertices.rows; row += 7) {
            CHECK(near(vectorAt(vertices, "normal", row),
                       glm::normalize(vectorAt(vertices, "position", row) * Point(1.0 / 9, 1, 1))));
            CHECK(vertices.floats("tangent")[row * 4 + 3] == -1);
        }
    }
}

TEST_CASE("moved meshes get fresh normals: hard edges stay hard and seams stay smooth") {
    const Surface sheared(*cookNodes(
        R"("box": { "op": "mesh.cube" }, "out": { "op": "geo.set", "in": "@box", "code": "position.x += position.y" })"));
    CHECK(sheared.worstNormal > 0.9999);
    for (const char* shape : {R"({ "op": "mesh.sphere" })", R"({ "op": "mesh.octahedron", "subdivisions": 3 })"}) {
        const auto frame = cookNodes(
            std::string(R"("ball": )") + shape +
            R"x(, "out": { "op": "geo.set", "in": "@ball", "code": "position += normal * 0.2 * noise(position + 0.4)" })x");
        const runtime::Table& vertices = frame->shapes[0].mesh.vertices;
        std::map<std::array<double, 3>, Point> normals;
        for (std::size_t row = 0; row < vertices.rows; ++row) {
            const Point at = vectorAt(vertices, "position", row);
            CHECK(normals.try_emplace({at.x, at.y, at.z}, vectorAt(vertices, "normal", row)).first->second ==
                  vectorAt(vertices, "normal", row));
        }
        CHECK(normals.size() < vertices.rows);
        CHECK(Surface(*frame).worstNormal > 0.9);
    }
}

TEST_CASE("random points fill their box, and a larger count keeps the earlier ones") {
    const auto few = cookNodes(R"("out": { "op": "points.random", "count": 10, "size": [4, 0, 2], "seed": 3 })");
    const auto many = cookNodes(R"("out": { "op": "points.random", "count": 2000, "size": [4, 0, 2], "seed": 3 })");
    CHECK(std::ranges::equal(few->points.floats("position"), many->points.floats("position").first(30)));
    CHECK(many->points.ints("id")[1999] == 1999);
    CHECK(std::ranges::max(many->points.floats("position")) == Approx(2).epsilon(0.01));
    CHECK(std::ranges::min(many->points.floats("position")) >= -2);
}

TEST_CASE("merging spreads ids and fills missing attributes with defaults") {
    const auto frame = cookNodes(
        R"("a": { "op": "points.random", "count": 2 }, "b": { "op": "geo.set", "in": "@a", "code": "heat = 7; scale = 3" },
        "out": { "op": "geo.merge", "in": ["@a", "@b", "@a"] })");
    CHECK(std::ranges::equal(frame->points.ints("id"), std::vector{0, 3, 1, 4, 2, 5}));
    CHECK(std::ranges::equal(frame->points.floats("heat"), std::vector<float>{0, 0, 7, 7, 0, 0}));
    CHECK(frame->points.floats("scale")[0] == 1);
}

TEST_CASE("instances, nested and sheared ones too, realize to the surface that they show") {
    const std::string nodes =
        R"x("box": { "op": "mesh.cube" }, "spots": { "op": "points.random", "count": 4, "size": 9 },
        "posed": { "op": "geo.set", "in": "@spots", "code": "rotation = euler(position); scale = 0.5; color = vec3(0.5); heat = id" },
        "row": { "op": "geo.instance", "in": "@box", "on": "@posed" }, "both": { "op": "geo.merge", "in": ["@row", "@box"] },
        "rows": { "op": "geo.instance", "in": "@both", "on": "@posed" },
        "all": { "op": "geo.transform", "in": "@rows", "scale": [1, -2, 3], "rotate": [10, 20, 30] },)x";
    const auto kept = cookNodes(nodes + R"("out": { "op": "geo.set", "in": "@all" })");
    const auto flat = cookNodes(nodes + R"("out": { "op": "geo.realize", "in": "@all" })");
    CHECK(flat->shapes.size() == 1);
    CHECK(Surface(*kept).volume() == Approx(6 * 4 * (1 + 4.0 / 8) / 8));
    CHECK(Surface(*flat).volume() == Approx(Surface(*kept).volume()));
    CHECK(near(Surface(*flat).min, Surface(*kept).min, 1e-4));
    CHECK(std::ranges::min(flat->shapes[0].mesh.vertices.floats("color")) == 0.25F);
    CHECK(std::ranges::max(flat->shapes[0].mesh.vertices.floats("heat")) == 3);
}

}  // namespace kiln::test
