// Tests how particles bounce off, slide on and stick to planes, meshes and terrain.
#include <fmt/printf.h>

#include "support/project.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;

/// The particles of a simulation with these ports after some seconds, under a gravity of 10.
runtime::FramePtr particlesAfter(double seconds, int fps, const std::string& ports,
                                 const std::string& otherNodes = "") {
    const std::string simulation =
        fmt::sprintf(R"("out": { "op": "particles.simulate", "gravity": [0, -10, 0], %s })", ports);
    const auto lastFrame = static_cast<int>(std::lround(seconds * fps));
    const std::string graph =
        graphOf(otherNodes + simulation, R"("precision": { "position": 0 })", timelineOf(fps, lastFrame + 1));
    const Project project;
    return project.cook(graph).frame(lastFrame);
}

Point firstParticleOf(const runtime::FramePtr& frame) { return positionAt(frame->points, 0); }

}  // namespace

TEST_CASE("a bounce follows its closed form at any frame rate, on a plane, a mesh and a terrain") {
    const std::string floors = R"(
        "sheet": { "op": "mesh.grid", "size": 20, "cells": 7 },
        "land": { "op": "terrain.grid", "size": 20 },)";
    const std::string ball = R"(, "burst": 1, "birth": "position.y = 4.3; velocity.x = 3",
        "radius": 0.25, "bounce": 0.6, "friction": 0.1)";

    // The ball falls 4.05 m in 0.9 s, leaves at 5.4 m/s, loses 0.1 * 14.4 m/s sideways, and flies for 0.6 s more.
    const Point expected(2.7 + 1.56 * 0.6, 0.25 + 5.4 * 0.6 - 5 * 0.36, 0);
    for (const std::string collider :
         {R"("planes": [[0, 2, 0, 0]])", R"("colliders": ["@sheet"])", R"("colliders": ["@land"])"}) {
        for (const int fps : {4, 60}) {
            CAPTURE(collider);
            const auto frame = particlesAfter(1.5, fps, collider + ball, floors);
            CHECK(near(firstParticleOf(frame), expected, 0.002));
            CHECK(frame->points.ints("hits")[0] == 1);
        }
    }
}

TEST_CASE("friction stops a slide, holds on a gentle slope and gives way on a steep one") {
    const auto slid =
        particlesAfter(3, 60, R"("burst": 1, "birth": "velocity.x = 4", "planes": [[0, 1, 0, 0]], "friction": 0.5)");
    CHECK(near(firstParticleOf(slid), {1.6, 0, 0}, 0.005));
    CHECK(slid->points.ints("hits")[0] == 1);

    // On this slope gravity pulls with 6 along the surface, and presses with 8 against it.
    const std::string slope = R"("burst": 1, "planes": [[3, 4, 0, 0]], "friction": )";
    const Point held = firstParticleOf(particlesAfter(2, 60, slope + "0.8"));
    const Point slipped = firstParticleOf(particlesAfter(2, 60, slope + "0.5"));
    CHECK(glm::length(held) < 0.002);
    CHECK(glm::length(slipped) == Approx((6 - 0.5 * 8) * 2).epsilon(0.01));
}

TEST_CASE("no particle escapes a closed mesh, however fast") {
    const std::string cage = R"("cage": { "op": "mesh.octahedron", "radius": 1, "subdivisions": 1 },)";
    const std::string ports = R"x("burst": 400, "colliders": ["@cage"], "bounce": 1, "friction": 0,
        "radius": "id % 2 * 0.05",
        "birth": "velocity = 200 * (vec3(rand(id, 1), rand(id, 2), rand(id, 3)) - 0.5)")x";
    const auto frame = particlesAfter(2, 30, ports, cage);

    REQUIRE(frame->points.rows == 400);
    for (const Point position : positionsIn(frame->points)) {
        CHECK(glm::length(position) < 1.0001);
    }
}

TEST_CASE("a moving mesh carries what sticks to it and bats away what does not") {
    const std::string lift = R"(
        "sheet": { "op": "mesh.grid", "size": 9 },
        "lift": { "op": "geo.transform", "in": "@sheet", "translate": ["time", "6 * time", 0] },)";

    // The particle meets the sheet after 0.5 s, at a height of 3.
    const std::string drop = R"("burst": 1, "birth": "position.y = 4.25", "colliders": ["@lift"], )";
    const auto stuck = particlesAfter(1, 24, drop + R"("on_hit": "stick")", lift);
    const auto batted = particlesAfter(1, 24, drop + R"("bounce": 1, "friction": 0)", lift);
    const auto killed = particlesAfter(1, 24, drop + R"("on_hit": "die")", lift);
    CHECK(near(firstParticleOf(stuck), {0.5, 6, 0}, 0.005));
    // The particle falls at 5 m/s onto a sheet that rises at 6 m/s, so it leaves at 5 + 2 * 6 = 17 m/s.
    CHECK(near(firstParticleOf(batted), {0, 3 + 17 * 0.5 - 1.25, 0}, 0.01));
    CHECK(killed->points.rows == 0);
}

TEST_CASE("rain ends on a hilly terrain's surface, and falls past its edge") {
    const std::string hills = R"x(
        "flat": { "op": "terrain.grid", "size": 20, "cell": 0.5 },
        "hills": { "op": "geo.set", "in": "@flat", "code": "height = 2 * noise(position.xz / 3)" },)x";

    // Only the first drop is born beyond the terrain's edge.
    const std::string rain = R"x("burst": 200, "colliders": ["@hills"], "on_hit": "stick",
        "step": "above = position.y - sample(@hills, position)",
        "birth": "position = vec3(id == 0 ? 30 : 12 * rand(id, 1) - 6, 6, 12 * rand(id, 2) - 6); velocity.x = 2")x";
    const auto frame = particlesAfter(2, 20, rain, hills);

    CHECK(firstParticleOf(frame).y == Approx(-14));
    for (const float above : frame->points.floats("above").subspan(1)) {
        CHECK(std::abs(above) < 1e-3);
    }
}

}  // namespace kiln::test
