#include "support/project.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using doctest::Approx;

constexpr auto crates = R"("cube": { "op": "mesh.cube" }, "two": { "op": "points.grid", "count": [2, 1, 1], "size": 6 },
    "in": { "op": "geo.instance", "in": "@cube", "on": "@two" },)";

Cooked play(const Project& project, const std::string& nodes, int frames) {
    return project.cook(graphOf(nodes, "", R"("timeline": { "fps": 30, "frames": )" + std::to_string(frames) + "}"));
}

Cooked drop(const Project& project, const std::string& ports, int frames, const std::string& others = crates) {
    return play(project, others + R"("out": { "op": "bodies.simulate", "in": "@in", )" + ports + "}", frames);
}

Point placeOf(const Cooked& cooked, std::size_t frame, std::size_t body = 0) {
    return vectorAt(cooked.frame(frame)->shapes[0].instances, "position", body);
}

}  // namespace

TEST_CASE("bodies of each shape fall freely, come to rest on planes, meshes and terrain, and fall asleep") {
    const std::string floors =
        crates +
        std::string(
            R"("sheet": { "op": "mesh.grid", "size": 90 }, "land": { "op": "terrain.grid", "size": 20, "cell": 2 },)");
    for (const std::string ports :
         {R"("shape": "hull", "planes": [[0, 1, 0, 0]])", R"("shape": "box", "colliders": ["@sheet"])",
          R"("shape": "sphere", "colliders": ["@land"])"}) {
        CAPTURE(ports);
        const Project project;
        const Cooked fall = drop(
            project, ports + R"x(, "birth": "position += vec3(0.4, 3, 0.3); velocity.y = -90 * id")x", 240, floors);
        CHECK(placeOf(fall, 15).y == Approx(3 - 9.81 / 8).epsilon(0.01));
        CHECK(placeOf(fall, 239).y == Approx(0.5).epsilon(0.005));
        CHECK(placeOf(fall, 239, 1).y > 0.49);
        CHECK(fall.frame(239)->shapes[0].instances.ints("asleep")[0] == 1);
        CHECK(fall.frame(239)->shapes.size() == 2);
    }
}

TEST_CASE("mass, friction, bounce and release come from attributes") {
    const Project project;
    const std::string ground = R"("shape": "box", "planes": [[0, 1, 0, 0]], )";
    const Cooked slide =
        drop(project, ground + R"x("birth": "position.y = 0.5; velocity.z = 4; friction = 0.2 + 0.2 * id")x", 90);
    CHECK(placeOf(slide, 89, 0).z == Approx(16 / (2 * 0.2 * 9.81)).epsilon(0.03));
    CHECK(placeOf(slide, 89, 1).z == Approx(16 / (2 * 0.4 * 9.81)).epsilon(0.03));
    CHECK(slide.frame()->shapes[0].instances.floats("mass")[0] == 1000);

    const Cooked held = drop(
        project,
        R"x("shape": "sphere", "planes": [[0, 1, 0, 0]], "birth": "position.y = 5.405; bounce = 0.7; release = 2 * id")x",
        70);
    CHECK(placeOf(held, 51).y - 0.5 == Approx(4.905 * 0.49).epsilon(0.05));
    CHECK(placeOf(held, 60, 1) == placeOf(held, 0, 1));
    CHECK(placeOf(held, 69, 1).y < 5);

    const Cooked crash = drop(
        project,
        R"x("gravity": 0, "shape": "sphere", "birth": "mass = 1 + 2 * id; velocity.x = 8 - 8 * id; bounce = 0")x", 60);
    CHECK(vectorAt(crash.frame(59)->shapes[0].instances, "velocity", 1).x == Approx(2).epsilon(0.01));
    CHECK(placeOf(drop(project, R"x("gravity": 0, "step": "velocity.z = 3")x", 31), 30).z == Approx(3).epsilon(0.001));
    CHECK_SAYS(project.errors(graphOf(
                   crates + std::string(R"("out": { "op": "bodies.simulate", "in": "@in", "birth": "mass = -1" })"), "",
                   R"("timeline": { "fps": 30, "frames": 2 })")),
               "body 0 has a negative mass");
}

TEST_CASE("a sleeping crate ignores the wind until a box wakes it") {
    const Project project;
    const Cooked blown =
        drop(project,
             R"x("planes": [[0, 1, 0, 0]], "wind": "@gale", "density": 2, "birth": "position.y = 0.5; asleep = true",
        "wake_start": 1, "wake_min": [0, -1, -1], "wake_max": [9, 1, 1])x",
             60, crates + std::string(R"("gale": { "op": "field.direction", "speed": 20 },)"));
    CHECK(placeOf(blown, 30, 1) == placeOf(blown, 0, 1));
    CHECK(placeOf(blown, 59, 1).z < -5);
    CHECK(placeOf(blown, 59, 0) == placeOf(blown, 0, 0));
}

TEST_CASE("nested instances become bodies where they stand, and share their meshes") {
    const std::string nested =
        crates +
        std::string(R"x("tilted": { "op": "geo.set", "in": "@in", "code": "rotation = euler(vec3(0, 0, 0.4 * id))" },
        "spots": { "op": "points.grid", "count": [1, 1, 3], "size": 40 },
        "posed": { "op": "geo.set", "in": "@spots", "code": "rotation = euler(vec3(id, 1, 0)); scale = vec3(2, 2 + (id == 2 ? 1 : 0), 2)" },
        "all": { "op": "geo.instance", "in": "@tilted", "on": "@posed" },)x");
    const Project project;
    const Surface before(*cookNodes(nested + R"("out": { "op": "geo.realize", "in": "@all" })"));
    const auto frame = play(project, nested + R"("out": { "op": "bodies.simulate", "in": "@all" })", 2).frame();
    CHECK(frame->shapes[0].instances.rows == 6);
    CHECK(frame->shapes.size() == 3);
    CHECK(Surface(*frame).volume() == Approx(before.volume()).epsilon(1e-4));
    CHECK(near(Surface(*frame).min, before.min, 0.002));
    CHECK(near(Surface(*frame).max, before.max, 0.002));
}

TEST_CASE("contacts emit particles where and when bodies land") {
    const Project project;
    const Cooked dust = play(
        project,
        crates +
            std::string(
                R"x("fall": { "op": "bodies.simulate", "in": "@in", "shape": "sphere", "planes": [[0, 1, 0, 0]], "birth": "position.y = 5.405; bounce = 0" },
        "out": { "op": "particles.simulate", "from": "@fall.contacts", "burst": 3, "birth": "speed = parent.speed; of = parent.body" })x"),
        61);
    const auto last = dust.frame(60);
    REQUIRE(last->points.rows == 6);
    CHECK(near(vectorAt(last->points, "position", 5), {3, 0, 0}, 0.09));
    CHECK(last->points.floats("age")[0] == Approx(1).epsilon(0.02));
    CHECK(last->points.floats("speed")[0] == Approx(9.81).epsilon(0.02));
    CHECK(last->points.floats("of")[5] == 1);
}

TEST_CASE("fragments are closed, add up to the whole, and have their own material inside") {
    for (const std::string solid :
         {R"("op": "mesh.cube", "size": [3, 1, 2])", R"("op": "mesh.sphere")", R"("op": "mesh.cylinder")"}) {
        const Surface whole(*cookNodes(R"("out": {)" + solid + "}"));
        for (const std::string sites : {R"("count": 1)", R"("count": 40)", R"("at": "@lattice")"}) {
            CAPTURE(solid + sites);
            const Project project;
            const Cooked broken =
                project.cook(graphOf(std::string(R"("solid": {)").append(solid) +
                                     R"(}, "lattice": { "op": "points.grid", "count": 2, "size": 0.5 },
                "out": { "op": "mesh.fracture", "in": "@solid", "inner": "raw", )" +
                                     (sites + "}")));
            const auto frame = broken.frame();
            CHECK(Surface(*frame).volume() == Approx(whole.volume()).epsilon(1e-5));
            CHECK(Surface(*frame).worstNormal > 0);
            CHECK(frame->shapes[0].instances.rows == (sites.ends_with("40") ? 40 : sites.ends_with('1') ? 1 : 8));
            CHECK(std::ranges::count(broken.output().materials, "raw", &runtime::Material::name) ==
                  (sites.ends_with('1') ? 0 : 1));
            for (const runtime::Shape& piece : std::span(frame->shapes).subspan(1)) {
                CHECK(Surface({{piece}}).openEdges() == 0);
            }
        }
    }
    CHECK_SAYS(
        Project().errors(graphOf(R"("ring": { "op": "mesh.torus" }, "out": { "op": "mesh.fracture", "in": "@ring" })")),
        "only a convex mesh");
    CHECK_SAYS(Project().errors(
                   graphOf(R"("sheet": { "op": "mesh.grid" }, "out": { "op": "mesh.fracture", "in": "@sheet" })")),
               "only a closed mesh");
}

}  // namespace kiln::test
