#include <set>

#include "support/project.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;

Cooked play(const Project& project, const std::string& nodes, int fps, int frames) {
    return project.cook(graphOf(nodes, R"("precision": { "position": 0 })",
                                R"("timeline": { "loop": true, "fps": )" + std::to_string(fps) + R"(, "frames": )" +
                                    std::to_string(frames) + "}"));
}

std::vector<Point> positionsIn(const runtime::FramePtr& frame) {
    std::vector<Point> all(frame->points.rows);
    std::ranges::generate(all,
                          [&, row = std::size_t{0}]() mutable { return vectorAt(frame->points, "position", row++); });
    return all;
}

}  // namespace

TEST_CASE("particles are born on a surface by area, on paths by length, and on points in turn") {
    const Project project;
    const auto born = [&](const std::string& source, int count) {
        return positionsIn(play(project,
                                source + R"(, "out": { "op": "particles.simulate", "from": "@source", "burst": )" +
                                    std::to_string(count) + "}",
                                10, 1)
                               .frame());
    };
    const auto onBox = born(R"("source": { "op": "mesh.cube", "size": [2, 1, 4] })", 7000);
    CHECK(std::ranges::all_of(
        onBox, [](Point p) { return std::max({std::abs(p.x), std::abs(p.y) * 2, std::abs(p.z) / 2}) == Approx(1); }));
    CHECK(std::ranges::count(onBox, 0.5, &Point::y) == Approx(7000.0 * 8 / 28).epsilon(0.06));
    const auto onPath =
        born(R"("source": { "op": "path.polyline", "points": [[0, 0, 0], [1, 0, 0], [1, 3, 0]] })", 4000);
    CHECK(std::ranges::count(onPath, 0.0, &Point::y) == Approx(1000).epsilon(0.1));
    const auto onPoints = born(R"("source": { "op": "points.grid", "count": [3, 1, 1], "size": 2 })", 7);
    CHECK(std::ranges::count(onPoints, -1.0, &Point::x) == 3);
    CHECK(born(R"("source": { "op": "points.random", "count": 0 })", 5).empty());
}

TEST_CASE("a moving source gives birth between frames, and passes on its velocity and attributes") {
    const Project project;
    const auto last = play(project, R"x("dot": { "op": "points.grid", "count": 1 },
        "moved": { "op": "geo.set", "in": "@dot", "code": "position.x = 40 * time; heat = 5 * time" },
        "out": { "op": "particles.simulate", "from": "@moved", "rate": 100, "birth": "carried = parent.velocity.x; heat = parent.heat" })x",
                           10, 4)
                          .frame(3);
    REQUIRE(last->points.rows == 31);
    for (std::size_t row = 0; row < 31; ++row) {
        CHECK(vectorAt(last->points, "position", row).x == Approx(0.4 * static_cast<double>(row)));
        CHECK(last->points.floats("heat")[row] == Approx(0.05 * static_cast<double>(row)));
        CHECK(last->points.floats("carried")[row] == Approx(40));
    }
    CHECK(last->points.find("parent.heat") == nullptr);
}

TEST_CASE("each particle can shed others for exactly as long as it lives") {
    const Project project;
    const auto shed = positionsIn(play(project, R"x(
        "rockets": { "op": "particles.simulate", "burst": 2, "start": 0.03, "birth": "position.x = id; velocity.y = 10; life = 0.25 + 0.3 * id" },
        "out": { "op": "particles.simulate", "from": "@rockets", "each": true, "rate": 200, "substeps": 3 })x",
                                       10, 9)
                                      .frame(8));
    CHECK(std::ranges::count(shed, 0.0, &Point::x) == 50);
    CHECK(std::ranges::count(shed, 1.0, &Point::x) == 110);
    CHECK(std::ranges::min(shed, {}, &Point::y).y >= -1e-4);
    CHECK(std::ranges::max(shed, {}, &Point::y).y == Approx(5.475).epsilon(0.005));
}

TEST_CASE("deaths and hits give birth where and when they happen") {
    const Project project;
    const auto childrenOf = [&](const std::string& event, const std::string& ports) {
        return play(
                   project,
                   R"x("shell": { "op": "particles.simulate", "burst": 1, "birth": "position.y = 3; velocity.y = -10; life = 0.73", )x" +
                       ports + R"x( },
            "out": { "op": "particles.simulate", "from": "@shell.)x" +
                       event + R"x(", "burst": 4, "birth": "incoming = parent.velocity.y; up = parent.normal.y" })x",
                   8, 10)
            .frame(9);
    };
    const auto atDeath = childrenOf("deaths", R"("drag": 0)");
    REQUIRE(atDeath->points.rows == 4);
    CHECK(near(positionsIn(atDeath)[3], {0, -4.3, 0}, 1e-4));
    CHECK(atDeath->points.floats("age")[0] == Approx(9.0 / 8 - 0.73));
    for (const std::string event : {"hits", "deaths"}) {
        const auto atHit = childrenOf(event, R"("planes": [[0, 1, 0, 0]], "on_hit": "die")");
        REQUIRE(atHit->points.rows == 4);
        CHECK(near(positionsIn(atHit)[0], {0, 0, 0}, 1e-3));
        CHECK(atHit->points.floats("age")[0] == Approx(9.0 / 8 - 0.3).epsilon(1e-3));
        CHECK(atHit->points.floats("incoming")[0] == Approx(-10));
    }
}

TEST_CASE("a pre-roll reaches what a simulation reads") {
    const Project project;
    const auto sparksFrom = [&](const std::string& start, std::size_t frame) {
        return positionsIn(
            play(
                project,
                R"x("rockets": { "op": "particles.simulate", "rate": 7, "birth": "velocity = vec3(id, 9, 0); life = 0.33", "start": )x" +
                    start +
                    R"x( }, "out": { "op": "particles.simulate", "from": "@rockets.deaths", "burst": 2, "gravity": 1, "start": )x" +
                    start + "}",
                10, 21)
                .frame(frame));
    };
    const auto rolled = sparksFrom("-2", 0);
    CHECK(rolled.size() == 24);
    CHECK(std::ranges::equal(rolled, sparksFrom("0", 20), [](Point a, Point b) { return near(a, b, 1e-3); }));
}

TEST_CASE("a loop's first frame follows its last, also for particles that outlive it and for their children") {
    const std::string parents =
        R"x("parents": { "op": "particles.simulate", "loop": true, "rate": 20, "birth": "velocity = vec3(rand(id), 1, 0); life = 0.4 + 2 * rand(id, 1)" },)x";
    const std::string children =
        R"x("out": { "op": "particles.simulate", "from": "@parents.deaths", "burst": 2, "birth": "velocity = vec3(rand(id), 1, 0); life = 0.57" })x";
    for (const std::string& nodes : {parents + R"("out": { "op": "geo.set", "in": "@parents" })", parents + children}) {
        const Project project;
        const Cooked loop = play(project, nodes, 10, 10);
        const auto last = loop.frame(9);
        const auto first = positionsIn(loop.frame(0));
        std::size_t carried = 0;
        for (std::size_t row = 0; row < last->points.rows; ++row) {
            const Point next = vectorAt(last->points, "position", row) + vectorAt(last->points, "velocity", row) * 0.1;
            if (last->points.floats("age")[row] + 0.1001 < last->points.floats("life")[row]) {
                CHECK(std::ranges::any_of(first, [&](Point p) { return near(p, next, 1e-4); }));
                ++carried;
            }
        }
        CHECK(carried > 10);
        CHECK(first.size() ==
              carried + static_cast<std::size_t>(std::ranges::count_if(loop.frame(0)->points.floats("age"),
                                                                       [](float age) { return age < 0.0999; })));
    }
    CHECK_SAYS(Project().errors(graphOf(R"("out": { "op": "particles.simulate", "loop": true, "burst": 1 })", "",
                                        R"("timeline": { "fps": 10, "frames": 2 })")),
               "it cannot loop");
}

TEST_CASE("a trail runs through its particle's last places, and outlasts it") {
    const Project project;
    const Cooked trails = play(
        project,
        R"x("dots": { "op": "particles.simulate", "burst": 2, "birth": "velocity = vec3(10, id, 0); life = 0.55 + id" },
        "out": { "op": "particles.trail", "in": "@dots", "length": 0.3 })x",
        10, 10);
    CHECK(trails.frame(0)->points.rows == 0);
    const auto full = trails.frame(5);
    REQUIRE(full->points.rows == 8);
    CHECK(near(positionsIn(full)[4], {5, 0.5, 0}));
    CHECK(near(positionsIn(full)[7], {2, 0.2, 0}));
    CHECK(full->points.floats("along")[7] == 1);
    CHECK(full->points.ints("strand")[3] != full->points.ints("strand")[4]);
    CHECK(trails.frame(7)->points.rows == 6);
}

TEST_CASE("curl noise has no divergence, and turbulence has") {
    const auto frame = cookNodes(
        R"x("p": { "op": "points.random", "count": 300, "size": 9 }, "out": { "op": "geo.set", "in": "@p", "code": [
        "let x = vec3(1, 0, 0) / 64; let y = x.yxz; let z = x.zyx; let p = position",
        "swirl = 32 * abs(curl(p + x).x - curl(p - x).x + curl(p + y).y - curl(p - y).y + curl(p + z).z - curl(p - z).z)",
        "push = 32 * abs(turbulence(p + x).x - turbulence(p - x).x + turbulence(p + y).y - turbulence(p - y).y + turbulence(p + z).z - turbulence(p - z).z)",
        "speed = length(curl(p))"] })x");
    CHECK(std::ranges::max(frame->points.floats("swirl")) < 0.01);
    CHECK(std::ranges::max(frame->points.floats("push")) > 1);
    CHECK(std::ranges::max(frame->points.floats("speed")) > 1);
}

TEST_CASE("misused parents and results are explained") {
    const auto errorsOf = [](const std::string& ports) {
        return Project().errors(graphOf(
            R"("a": { "op": "particles.simulate", "birth": "heat = 1" }, "out": { "op": "particles.simulate", )" +
                ports + "}",
            "", R"("timeline": { "fps": 10, "frames": 2 })"));
    };
    CHECK_SAYS(errorsOf(R"("birth": "size = parent.size")"), "where the node has a `from`");
    CHECK_SAYS(errorsOf(R"("from": "@a", "step": "size = parent.size")"), "are read in `birth`");
    CHECK_SAYS(errorsOf(R"("from": "@a", "birth": "size = parent.haet")"), "did you mean `heat`?");
    CHECK_SAYS(errorsOf(R"("from": "@a.death")"), "did you mean `deaths`?");
}

TEST_CASE("with `each`, an instance emits once and not from each vertex") {
    const Project project;
    const Cooked cooked = project.cook(graphOf(R"("box": { "op": "mesh.cube" }, "spots": { "op": "points.grid" },
        "boxes": { "op": "geo.instance", "in": "@box", "on": "@spots" }, "out": { "op": "particles.simulate", "from": "@boxes", "each": true, "burst": 3 })",
                                               "", R"("timeline": { "fps": 10, "frames": 2 })"));
    CHECK(cooked.frame(1)->points.rows == 12);
}

}  // namespace kiln::test
