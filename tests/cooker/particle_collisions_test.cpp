#include "support/project.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;

/// Of the particles `out`, under a gravity of 10.
runtime::FramePtr after(double seconds, int fps, const std::string& ports, const std::string& others = "") {
    const auto frames = static_cast<std::size_t>(std::lround(seconds * fps)) + 1;
    const Project project;
    return project
        .cook(graphOf(
            others + R"("out": { "op": "particles.simulate", "gravity": [0, -10, 0], )" + ports + "}",
            R"("precision": { "position": 0 })",
            R"("timeline": { "fps": )" + std::to_string(fps) + R"(, "frames": )" + std::to_string(frames) + "}"))
        .frame(frames - 1);
}

Point placeOf(const runtime::FramePtr& frame, std::size_t row = 0) { return vectorAt(frame->points, "position", row); }

}  // namespace

TEST_CASE("a bounce follows its closed form at any frame rate, on a plane, a mesh and a terrain") {
    const std::string floors =
        R"("sheet": { "op": "mesh.grid", "size": 20, "cells": 7 }, "land": { "op": "terrain.grid", "size": 20 },)";
    for (const std::string collider :
         {R"("planes": [[0, 2, 0, 0]])", R"("colliders": ["@sheet"])", R"("colliders": ["@land"])"}) {
        for (const int fps : {4, 60}) {
            CAPTURE(collider);
            // It falls 4.05 m in 0.9 s, leaves at 5.4 m/s, and loses 0.1 * 14.4 m/s sideways.
            const auto frame = after(
                1.5, fps,
                collider +
                    R"x(, "burst": 1, "birth": "position.y = 4.3; velocity.x = 3", "radius": 0.25, "bounce": 0.6, "friction": 0.1)x",
                floors);
            CHECK(near(placeOf(frame), {2.7 + 1.56 * 0.6, 0.25 + 5.4 * 0.6 - 5 * 0.36, 0}, 0.002));
            CHECK(frame->points.ints("hits")[0] == 1);
        }
    }
}

TEST_CASE("friction stops a slide, holds on a gentle slope and gives way on a steep one") {
    const auto slid =
        after(3, 60, R"x("burst": 1, "birth": "velocity.x = 4", "planes": [[0, 1, 0, 0]], "friction": 0.5)x");
    CHECK(near(placeOf(slid), {1.6, 0, 0}, 0.005));
    CHECK(slid->points.ints("hits")[0] == 1);
    const std::string slope = R"("burst": 1, "planes": [[3, 4, 0, 0]], "friction": )";
    CHECK(glm::length(placeOf(after(2, 60, slope + "0.8"))) < 0.002);
    CHECK(glm::length(placeOf(after(2, 60, slope + "0.5"))) == Approx((6 - 0.5 * 8) * 2).epsilon(0.01));
}

TEST_CASE("no particle escapes a closed mesh, however fast") {
    const auto frame =
        after(2, 30, R"x("burst": 400, "colliders": ["@cage"], "bounce": 1, "friction": 0, "radius": "id % 2 * 0.05",
        "birth": "velocity = 200 * (vec3(rand(id, 1), rand(id, 2), rand(id, 3)) - 0.5)")x",
              R"("cage": { "op": "mesh.octahedron", "radius": 1, "subdivisions": 1 },)");
    REQUIRE(frame->points.rows == 400);
    for (std::size_t row = 0; row < 400; ++row) {
        CHECK(glm::length(placeOf(frame, row)) < 1.0001);
    }
}

TEST_CASE("a moving mesh carries what sticks to it and bats away what does not") {
    const std::string lift =
        R"("sheet": { "op": "mesh.grid", "size": 9 }, "lift": { "op": "geo.transform", "in": "@sheet", "translate": ["time", "6 * time", 0] },)";
    // They meet after 0.5 s, at a height of 3.
    const std::string drop = R"("burst": 1, "birth": "position.y = 4.25", "colliders": ["@lift"], )";
    CHECK(near(placeOf(after(1, 24, drop + R"("on_hit": "stick")", lift)), {0.5, 6, 0}, 0.005));
    CHECK(near(placeOf(after(1, 24, drop + R"("bounce": 1, "friction": 0)", lift)), {0, 3 + 17 * 0.5 - 1.25, 0}, 0.01));
    CHECK(after(1, 24, drop + R"("on_hit": "die")", lift)->points.rows == 0);
}

TEST_CASE("rain ends on a hilly terrain's surface, and falls past its edge") {
    const auto frame = after(
        2, 20,
        R"x("burst": 200, "colliders": ["@hills"], "on_hit": "stick", "step": "above = position.y - sample(@hills, position)",
        "birth": "position = vec3(id == 0 ? 30 : 12 * rand(id, 1) - 6, 6, 12 * rand(id, 2) - 6); velocity.x = 2")x",
        R"x("flat": { "op": "terrain.grid", "size": 20, "cell": 0.5 }, "hills": { "op": "geo.set", "in": "@flat", "code": "height = 2 * noise(position.xz / 3)" },)x");
    CHECK(placeOf(frame).y == Approx(-14));
    CHECK(std::ranges::all_of(frame->points.floats("above").subspan(1),
                              [](float above) { return std::abs(above) < 1e-3; }));
}

}  // namespace kiln::test
