// Tests the flight, the birth times and the lifetimes of particles.
#include <fmt/printf.h>

#include "support/project.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;

Cooked simulateParticles(const Project& project, const std::string& ports, int fps, int frames) {
    const std::string node = fmt::sprintf(R"("out": { "op": "particles.simulate", %s })", ports);
    return project.cook(graphOf(node, /*outputKeys=*/"", timelineOf(fps, frames)));
}

/// Where a particle is some time after it left the origin.
Point closedFormFlight(Point velocity, double drag, double time) {
    const Point gravity(0, -9.81, 0);
    if (drag == 0) {
        return velocity * time + gravity * (time * time / 2);
    }
    const Point terminalVelocity = gravity / drag;
    const double decayIntegral = (1 - std::exp(-drag * time)) / drag;
    return terminalVelocity * time + (velocity - terminalVelocity) * decayIntegral;
}

double worstFlightError(double drag, int substeps) {
    constexpr const char* ports = R"x("burst": 1, "start": 0.013, "birth": "velocity = vec3(3, 20, -8)",
        "gravity": [0, -9.81, 0], "substeps": %d, "drag": %f)x";
    const Project project;
    const Cooked cooked = simulateParticles(project, fmt::sprintf(ports, substeps, drag), 60, 600);

    double worst = 0;
    for (std::size_t frame = 1; frame < 600; ++frame) {
        const double age = static_cast<double>(frame) / 60 - 0.013;
        const Point simulated = positionAt(cooked.frame(frame)->points, 0);
        const Point expected = closedFormFlight({3, 20, -8}, drag, age);
        worst = std::max(worst, glm::distance(simulated, expected));
    }
    return worst;
}

}  // namespace

TEST_CASE("a particle under gravity and drag stays within a millimetre of the closed form") {
    for (const double drag : {0.0, 1e-5, 0.6, 200.0}) {
        for (const int substeps : {1, 7}) {
            CAPTURE(drag);
            CHECK(worstFlightError(drag, substeps) < 0.001);
        }
    }
}

TEST_CASE("births fall between frames, so a fast emitter leaves no clumps") {
    const Project project;
    const std::string ports =
        R"("rate": 100, "start": 0.1, "duration": 0.3, "birth": "position.x = 50 * time; velocity.y = 2")";
    const Cooked cooked = simulateParticles(project, ports, 10, 8);
    CHECK(cooked.frame(0)->points.rows == 0);
    CHECK(cooked.frame(1)->points.rows == 1);
    CHECK(cooked.frame(2)->points.rows == 11);

    const auto last = cooked.frame(7);
    REQUIRE(last->points.rows == 30);
    for (std::size_t row = 0; row < 30; ++row) {
        const double born = 0.1 + static_cast<double>(row) / 100;
        CHECK(last->points.ints("id")[row] == row);
        CHECK(last->points.floats("age")[row] == Approx(0.7 - born));
        CHECK(near(positionAt(last->points, row), {50 * born, 2 * (0.7 - born), 0}, 0.001));
    }
}

TEST_CASE("a rate gives its integral, also if it varies or lasts a fraction") {
    const Project project;
    const Cooked brief = simulateParticles(project, R"("rate": 30, "duration": "2 / 30")", 30, 5);
    CHECK(brief.frame(4)->points.rows == 2);

    const Cooked rising = simulateParticles(project, R"("rate": "201 * time")", 30, 61);
    CHECK(rising.frame(60)->points.rows == Approx(402).epsilon(0.004));
}

TEST_CASE("a particle exists while its age is below its life") {
    const Project project;
    const Cooked cooked = simulateParticles(project, R"x("burst": 3, "birth": "life = [0, 0.1, 0.5][id]")x", 60, 32);
    CHECK(cooked.frame(0)->points.rows == 2);
    CHECK(cooked.frame(5)->points.rows == 2);
    CHECK(cooked.frame(6)->points.rows == 1);
    CHECK(cooked.frame(29)->points.ints("id")[0] == 2);
    CHECK(cooked.frame(30)->points.rows == 0);
    CHECK(cooked.frame(30)->points.find("velocity") != nullptr);
}

TEST_CASE("step runs once at birth with no dt, and then after each move") {
    const Project project;
    const std::string ports = R"("burst": 1, "rate": 7, "substeps": 3,
        "birth": "runs = 0; total = 0",
        "step": "runs += 1; total += dt; now = time")";
    const Cooked cooked = simulateParticles(project, ports, 10, 5);
    CHECK(cooked.frame(0)->points.floats("runs")[0] == 1);

    const auto last = cooked.frame(4);
    CHECK(last->points.floats("runs")[0] == 13);
    for (std::size_t row = 0; row < last->points.rows; ++row) {
        CHECK(last->points.floats("total")[row] == Approx(last->points.floats("age")[row]));
        CHECK(last->points.floats("now")[row] == Approx(0.4));
    }
}

TEST_CASE("one frame, no particles and a start before zero all bake") {
    const Project project;
    const Cooked oneFrame = simulateParticles(project, R"("burst": 1)", 60, 1);
    const Cooked noParticles = simulateParticles(project, R"("burst": 0)", 60, 40);
    const Cooked earlyStart = simulateParticles(project, R"("rate": 10, "start": -1)", 60, 1);
    CHECK(oneFrame.frame(0)->points.ints("id")[0] == 0);
    CHECK(noParticles.frame(39)->points.rows == 0);
    CHECK(earlyStart.frame(0)->points.rows == 11);
}

TEST_CASE("duplicate ids in a sequence are an error") {
    const std::string nodes = R"x(
        "p": { "op": "points.random" },
        "out": { "op": "geo.set", "in": "@p", "code": "id = frame > 1 ? div(id, 2) : id" })x";
    CHECK_SAYS(Project().errors(graphOf(nodes, /*outputKeys=*/"", timelineOf(30, 5))), "frame 2: duplicate id 0");
}

}  // namespace kiln::test
