// Tests where and when particles are born: on geometry, from other particles, and around a loop.
#include <fmt/printf.h>

#include "support/project.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;

/// Cooks on a looping timeline, and stores positions without rounding.
Cooked cookLoop(const Project& project, const std::string& nodes, int fps, int frames) {
    return project.cook(graphOf(nodes, R"("precision": { "position": 0 })", loopingTimelineOf(fps, frames)));
}

/// The positions of a burst of particles from a source node with these ports.
std::vector<Point> birthplacesOn(const Project& project, const std::string& sourcePorts, int count) {
    constexpr const char* nodes = R"(
        "source": { %s },
        "out": { "op": "particles.simulate", "from": "@source", "burst": %d })";
    const Cooked cooked = cookLoop(project, fmt::sprintf(nodes, sourcePorts, count), 10, 1);
    return positionsIn(cooked.frame()->points);
}

/// The particles that a falling shell's `deaths` or `hits` have made after 9/8 of a second.
runtime::FramePtr childrenOfShell(const Project& project, const std::string& event, const std::string& shellPorts) {
    constexpr const char* nodes = R"(
        "shell": { "op": "particles.simulate", "burst": 1,
                   "birth": "position.y = 3; velocity.y = -10; life = 0.73", %s },
        "out": { "op": "particles.simulate", "from": "@shell.%s", "burst": 4,
                 "birth": "incoming = parent.velocity.y; up = parent.normal.y" })";
    return cookLoop(project, fmt::sprintf(nodes, shellPorts, event), 8, 10).frame(9);
}

std::vector<Point> sparksOfRockets(const Project& project, int startSeconds, std::size_t frame) {
    constexpr const char* nodes = R"x(
        "rockets": { "op": "particles.simulate", "rate": 7, "birth": "velocity = vec3(id, 9, 0); life = 0.33", "start": %d },
        "out": { "op": "particles.simulate", "from": "@rockets.deaths", "burst": 2, "gravity": 1, "start": %d })x";
    const Cooked cooked = cookLoop(project, fmt::sprintf(nodes, startSeconds, startSeconds), 10, 21);
    return positionsIn(cooked.frame(frame)->points);
}

/// Checks that a loop's first frame holds the survivors of its last frame, one step on, and otherwise only newborns.
void checkLoopIsSeamless(const std::string& nodes) {
    const Project project;
    const Cooked loop = cookLoop(project, nodes, 10, 10);
    const auto last = loop.frame(9);
    const auto first = loop.frame(0);
    const std::vector<Point> firstPositions = positionsIn(first->points);

    std::size_t survivors = 0;
    for (std::size_t row = 0; row < last->points.rows; ++row) {
        const bool survives = last->points.floats("age")[row] + 0.1001 < last->points.floats("life")[row];
        if (survives) {
            const Point next = positionAt(last->points, row) + vectorAt(last->points, "velocity", row) * 0.1;
            const auto isNext = [&](Point position) { return near(position, next, 1e-4); };
            CHECK(std::ranges::any_of(firstPositions, isNext));
            ++survivors;
        }
    }
    CHECK(survivors > 10);

    std::size_t newborns = 0;
    for (const float age : first->points.floats("age")) {
        if (age < 0.0999) {
            ++newborns;
        }
    }
    CHECK(firstPositions.size() == survivors + newborns);
}

}  // namespace

TEST_CASE("particles are born on a surface by area, on paths by length, and on points in turn") {
    const Project project;
    const auto onBox = birthplacesOn(project, R"("op": "mesh.cube", "size": [2, 1, 4])", 7000);
    const auto isOnBox = [](Point position) {
        const Point shareOfHalfSize = glm::abs(position) / Point(1, 0.5, 2);
        return std::max({shareOfHalfSize.x, shareOfHalfSize.y, shareOfHalfSize.z}) == Approx(1);
    };
    CHECK(std::ranges::all_of(onBox, isOnBox));

    // The top is 8 of the box's 28 square metres.
    CHECK(std::ranges::count(onBox, 0.5, &Point::y) == Approx(7000.0 * 8 / 28).epsilon(0.06));

    const auto onPath =
        birthplacesOn(project, R"("op": "path.polyline", "points": [[0, 0, 0], [1, 0, 0], [1, 3, 0]])", 4000);
    CHECK(std::ranges::count(onPath, 0.0, &Point::y) == Approx(1000).epsilon(0.1));

    const auto onPoints = birthplacesOn(project, R"("op": "points.grid", "count": [3, 1, 1], "size": 2)", 7);
    CHECK(std::ranges::count(onPoints, -1.0, &Point::x) == 3);
    CHECK(birthplacesOn(project, R"("op": "points.random", "count": 0)", 5).empty());
}

TEST_CASE("a moving source gives birth between frames, and passes on its velocity and attributes") {
    const Project project;
    const std::string nodes = R"(
        "dot": { "op": "points.grid", "count": 1 },
        "moved": { "op": "geo.set", "in": "@dot", "code": "position.x = 40 * time; heat = 5 * time" },
        "out": { "op": "particles.simulate", "from": "@moved", "rate": 100,
                 "birth": "carried = parent.velocity.x; heat = parent.heat" })";
    const auto last = cookLoop(project, nodes, 10, 4).frame(3);
    REQUIRE(last->points.rows == 31);
    for (std::size_t row = 0; row < 31; ++row) {
        CHECK(positionAt(last->points, row).x == Approx(0.4 * static_cast<double>(row)));
        CHECK(last->points.floats("heat")[row] == Approx(0.05 * static_cast<double>(row)));
        CHECK(last->points.floats("carried")[row] == Approx(40));
    }
    CHECK(last->points.find("parent.heat") == nullptr);
}

TEST_CASE("each particle can shed others for exactly as long as it lives") {
    const Project project;
    const std::string nodes = R"(
        "rockets": { "op": "particles.simulate", "burst": 2, "start": 0.03,
                     "birth": "position.x = id; velocity.y = 10; life = 0.25 + 0.3 * id" },
        "out": { "op": "particles.simulate", "from": "@rockets", "each": true, "rate": 200, "substeps": 3 })";
    const auto last = cookLoop(project, nodes, 10, 9).frame(8);
    const std::vector<Point> shed = positionsIn(last->points);
    CHECK(std::ranges::count(shed, 0.0, &Point::x) == 50);
    CHECK(std::ranges::count(shed, 1.0, &Point::x) == 110);

    const Point lowest = std::ranges::min(shed, {}, &Point::y);
    const Point highest = std::ranges::max(shed, {}, &Point::y);
    CHECK(lowest.y >= -1e-4);
    CHECK(highest.y == Approx(5.475).epsilon(0.005));
}

TEST_CASE("deaths and hits give birth where and when they happen") {
    const Project project;
    const auto atDeath = childrenOfShell(project, "deaths", R"("drag": 0)");
    REQUIRE(atDeath->points.rows == 4);
    CHECK(near(positionAt(atDeath->points, 3), {0, -4.3, 0}, 1e-4));
    CHECK(atDeath->points.floats("age")[0] == Approx(9.0 / 8 - 0.73));
    for (const std::string event : {"hits", "deaths"}) {
        const auto atHit = childrenOfShell(project, event, R"("planes": [[0, 1, 0, 0]], "on_hit": "die")");
        REQUIRE(atHit->points.rows == 4);
        CHECK(near(positionAt(atHit->points, 0), {0, 0, 0}, 1e-3));
        CHECK(atHit->points.floats("age")[0] == Approx(9.0 / 8 - 0.3).epsilon(1e-3));
        CHECK(atHit->points.floats("incoming")[0] == Approx(-10));
    }
}

TEST_CASE("a pre-roll reaches what a simulation reads") {
    const Project project;
    const auto preRolled = sparksOfRockets(project, /*startSeconds=*/-2, /*frame=*/0);
    const auto played = sparksOfRockets(project, /*startSeconds=*/0, /*frame=*/20);
    CHECK(preRolled.size() == 24);
    CHECK(std::ranges::equal(preRolled, played, [](Point a, Point b) { return near(a, b, 1e-3); }));
}

TEST_CASE("a loop's first frame follows its last, also for particles that outlive it and for their children") {
    const std::string parents = R"x(
        "parents": { "op": "particles.simulate", "loop": true, "rate": 20,
                     "birth": "velocity = vec3(rand(id), 1, 0); life = 0.4 + 2 * rand(id, 1)" },)x";
    const std::string children = R"x(
        "out": { "op": "particles.simulate", "from": "@parents.deaths", "burst": 2,
                 "birth": "velocity = vec3(rand(id), 1, 0); life = 0.57" })x";
    checkLoopIsSeamless(parents + R"("out": { "op": "geo.set", "in": "@parents" })");
    checkLoopIsSeamless(parents + children);

    const std::string immortal = R"("out": { "op": "particles.simulate", "loop": true, "burst": 1 })";
    CHECK_SAYS(Project().errors(graphOf(immortal, /*outputKeys=*/"", timelineOf(10, 2))), "it cannot loop");
}

TEST_CASE("a trail runs through its particle's last places, and outlasts it") {
    const Project project;
    const std::string nodes = R"x(
        "dots": { "op": "particles.simulate", "burst": 2, "birth": "velocity = vec3(10, id, 0); life = 0.55 + id" },
        "out": { "op": "particles.trail", "in": "@dots", "length": 0.3 })x";
    const Cooked trails = cookLoop(project, nodes, 10, 10);
    CHECK(trails.frame(0)->points.rows == 0);

    const auto full = trails.frame(5);
    REQUIRE(full->points.rows == 8);
    CHECK(near(positionAt(full->points, 4), {5, 0.5, 0}));
    CHECK(near(positionAt(full->points, 7), {2, 0.2, 0}));
    CHECK(full->points.floats("along")[7] == 1);
    CHECK(full->points.ints("strand")[3] != full->points.ints("strand")[4]);
    CHECK(trails.frame(7)->points.rows == 6);
}

TEST_CASE("curl noise has no divergence, and turbulence has") {
    // `swirl` and `push` are the divergences of the two noises, by central differences.
    const auto frame = cookNodes(R"x(
        "p": { "op": "points.random", "count": 300, "size": 9 },
        "out": { "op": "geo.set", "in": "@p", "code": [
        "let x = vec3(1, 0, 0) / 64; let y = x.yxz; let z = x.zyx; let p = position",
        "swirl = 32 * abs(curl(p + x).x - curl(p - x).x + curl(p + y).y - curl(p - y).y + curl(p + z).z - curl(p - z).z)",
        "push = 32 * abs(turbulence(p + x).x - turbulence(p - x).x + turbulence(p + y).y - turbulence(p - y).y + turbulence(p + z).z - turbulence(p - z).z)",
        "speed = length(curl(p))"] })x");
    CHECK(largestIn(frame->points, "swirl") < 0.01);
    CHECK(largestIn(frame->points, "push") > 1);
    CHECK(largestIn(frame->points, "speed") > 1);
}

TEST_CASE("misused parents and results are explained") {
    const auto errorsOf = [](const std::string& ports) {
        constexpr const char* nodes = R"(
            "a": { "op": "particles.simulate", "birth": "heat = 1" },
            "out": { "op": "particles.simulate", %s })";
        return Project().errors(graphOf(fmt::sprintf(nodes, ports), /*outputKeys=*/"", timelineOf(10, 2)));
    };
    CHECK_SAYS(errorsOf(R"("birth": "size = parent.size")"), "where the node has a `from`");
    CHECK_SAYS(errorsOf(R"("from": "@a", "step": "size = parent.size")"), "are read in `birth`");
    CHECK_SAYS(errorsOf(R"("from": "@a", "birth": "size = parent.haet")"), "did you mean `heat`?");
    CHECK_SAYS(errorsOf(R"("from": "@a.death")"), "did you mean `deaths`?");
}

TEST_CASE("with `each`, an instance emits once and not from each vertex") {
    const Project project;
    const std::string nodes = R"(
        "box": { "op": "mesh.cube" },
        "spots": { "op": "points.grid" },
        "boxes": { "op": "geo.instance", "in": "@box", "on": "@spots" },
        "out": { "op": "particles.simulate", "from": "@boxes", "each": true, "burst": 3 })";
    const Cooked cooked = project.cook(graphOf(nodes, /*outputKeys=*/"", timelineOf(10, 2)));
    CHECK(cooked.frame(1)->points.rows == 12);
}

}  // namespace kiln::test
