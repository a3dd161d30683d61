#include <numbers>

#include "support/project.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using Formula = std::function<Point(Point place, double time)>;

constexpr auto steady = R"(// Other names for everything.
const float4 gust = float4(0, -0.5, 0, 0);
struct before { float4 where : CHANNEL0; float4 air : CHANNEL1; };
struct after { float4 air : CHANNEL1; };
void blow(in before a, out after b) { /* it stacks */ b.air = a.air + gust; })";

std::string effectOf(const std::string& body, const std::string& constants = "") {
    return constants + "\nvoid f(in vf_in in, out vf_out out)\n{\n" + body + "\n}\n";
}

/// The field `wind`, read at random points for a second.
Cooked sampled(const Project& project, const std::string& nodes) {
    return project.cook(graphOf(nodes + R"x(, "p": { "op": "points.random", "count": 700, "size": 8 },
        "out": { "op": "geo.set", "in": "@p", "code": "velocity = sample(@wind, position); now = time" })x",
                                R"("precision": { "position": 0 })", R"("timeline": { "fps": 4, "frames": 5 })"));
}

double worstError(const Project& project, const std::string& nodes, const Formula& formula) {
    const Cooked cooked = sampled(project, nodes);
    double worst = 0;
    for (std::size_t index = 0; index < 5; ++index) {
        const auto frame = cooked.frame(index);
        for (std::size_t row = 0; row < frame->points.rows; ++row) {
            worst = std::max(worst, glm::distance(vectorAt(frame->points, "velocity", row),
                                                  formula(vectorAt(frame->points, "position", row),
                                                          static_cast<double>(index) / 4)));
        }
    }
    return worst;
}

Point whirlAt(Point p) {
    const double fade = 1.5 / (2.25 + p.x * p.x + p.z * p.z);
    return fade * (2 * 3.0 * Point(p.z, 0, -p.x) - 2 * 0.5 * Point(p.x, 0, p.z) + Point(0, 2 * 1.5, 0));
}

constexpr auto whirl = R"("op": "field.whirl", "speed": 3, "radius": 1.5, "pull": 0.5, "lift": 2)";

}  // namespace

TEST_CASE("each stock effect matches its closed form, placed by its transform") {
    const Project project;
    const auto check = [&](const std::string& ports, const Formula& formula) {
        CHECK_MESSAGE(worstError(project, R"("wind": {)" + ports + "}", formula) < 2e-5, ports);
    };
    check(R"("op": "field.direction", "speed": "2 + time", "rotate": [0, 90, 0])",
          [](Point, double t) { return Point(-2 - t, 0, 0); });
    check(
        R"("op": "field.sine", "speed": 2, "frequency": 0.3, "wavelength": 5, "phase": 90, "start": -1)",
        [](Point p, double t) { return Point(0, 0, -2 * std::cos(2 * std::numbers::pi * (0.3 * (t + 1) + p.z / 5))); });
    check(R"("op": "field.sphere", "speed": -4, "radius": 3, "translate": [1, 0, 0])", [](Point p, double) {
        const Point r = p - Point(1, 0, 0);
        return glm::normalize(r) * -4.0 * std::max(1 - glm::dot(r, r) / 9, 0.0);
    });
    check(whirl, [](Point p, double) { return whirlAt(p); });
    check(whirl + std::string(R"(, "rotate": [90, 0, 0], "translate": [0, 1, 0])"), [](Point p, double) {
        const Point own = whirlAt({p.x, p.z, 1 - p.y});
        return Point(own.x, -own.z, own.y);
    });
    check(R"x("op": "field.expression", "wind": "position.yzx * time")x",
          [](Point p, double t) { return Point(p.y, p.z, p.x) * t; });
}

TEST_CASE("vector_field files match their closed forms, with or without their structs") {
    const Project project;
    const auto check = [&](const std::string& text, const std::string& ports, const Formula& formula) {
        project.write("e.vector_field", text);
        CHECK_MESSAGE(worstError(project, R"("wind": { "op": "field.effect", "file": "e.vector_field")" + ports + "}",
                                 formula) < 2e-5,
                      text);
    };
    check(steady, "", [](Point, double) { return Point(0, -0.5, 0); });
    check(steady, R"(, "with": { "gust": ["time", 0, 2] }, "start": 0.25, "duration": 0.5)",
          [](Point, double t) { return t >= 0.25 && t < 0.75 ? Point(t, 0, 2) : Point(0); });
    const std::string ball = effectOf(
        "float4 away = in.position - middle; out.wind = in.wind + select_gt_0(dot(size, size) - dot(away, away), 7);",
        "const float4 middle = float4(1, 0, 0, 0); const float4 size = float4(1, 1, 1, 1);");
    const auto within = [](double radius) {
        return [=](Point p, double) { return Point(glm::distance(p, {1, 0, 0}) < radius ? 7 : 0); };
    };
    check(ball, R"(, "with": { "size": [3, 0, 0] })", within(3));
    check(ball, R"(, "with": { "size": 1.25 })", within(2.5));
    check(effectOf("out.wind = in.wind + float4(1, 2, 0, 0) * sin(dot(float4(0, 0, 2, 0), in.position) + 3 * time);",
                   "const float4 time = float4(9, 9, 9, 9);"),
          R"(, "start": 0.5)",
          [](Point p, double t) { return Point(1, 2, 0) * (t < 0.5 ? 0 : std::sin(2 * p.z + 3 * (t - 0.5))); });
    check(effectOf("out.wind = in.wind + 8 / 4 / 2 - 1 - 1 + -normalize(cross(float4(0, 1, 0, 5), in.position) + "
                   "float4(0, 0, 0, 1));"),
          "", [](Point p, double) { return Point(-1) - Point(p.z, 0, -p.x) / std::sqrt(p.x * p.x + p.z * p.z + 1); });
    check(effectOf("out.wind = in.wind + 1 + sin(1 / select_gt_0(dot(in.position, float4(1, 0, 0, 0)), 2));"), "",
          [](Point p, double) { return Point(p.x > 0 ? 1 + std::sin(0.5) : 0); });
}

TEST_CASE("effects add up, and boxes change no value inside them") {
    const Project project;
    project.write("e.vector_field", steady);
    const Formula both = [](Point p, double) { return whirlAt(p) + Point(0, -0.5, 0); };
    const std::string first = R"("a": {)" + std::string(whirl) + "}, ";
    CHECK(worstError(project, first + R"("wind": { "op": "field.effect", "file": "e.vector_field", "in": "@a" })",
                     both) < 2e-5);
    CHECK(
        worstError(
            project,
            first +
                R"("b": { "op": "field.effect", "file": "e.vector_field" }, "wind": { "op": "field.add", "in": ["@a", "@b"] })",
            both) < 2e-5);

    // Eighty slabs that fill the space give, bit for bit, the wind of one effect without a box.
    std::string slabs;
    for (int slab = 0; slab < 80; ++slab) {
        slabs += '"' + (slab == 79 ? "wind" : "s" + std::to_string(slab)) + R"(": {)" + whirl +
                 (slab > 0 ? R"(, "in": "@s)" + std::to_string(slab - 1) + '"' : "") + R"(, "min": [)" +
                 std::to_string(slab / 8.0 - 5) + R"(, -9, -9], "max": [)" + std::to_string(slab / 8.0 - 4.875) +
                 ", 9, 9] }" + (slab < 79 ? "," : "");
    }
    CHECK(sampled(project, slabs).output().content ==
          sampled(project, R"("wind": {)" + std::string(whirl) + "}").output().content);
    CHECK(
        worstError(
            project,
            R"("wind": { "op": "field.direction", "min": [-1, -9, -2], "max": [1, 9, 3], "rotate": [0, 45, 0], "translate": [1, 0, 0] })",
            [](Point p, double) {
                const double half = std::sqrt(0.5);
                const double along = (p.x - 1 + p.z) * half;
                return Point(-half, 0, -half) *
                       (std::abs(p.x - 1 - p.z) * half <= 1 && along >= -2 && along <= 3 ? 1.0 : 0.0);
            }) < 1e-6);
}

TEST_CASE("what the vector_field language lacks is refused at its place, with what it has") {
    const auto errorsOf = [](const std::string& text, const std::string& ports = "") {
        const Project project;
        project.write("e.vector_field", text);
        return project.errors(graphOf(R"("out": { "op": "field.effect", "file": "e.vector_field")" + ports + "}"));
    };
    CHECK_SAYS(errorsOf(effectOf("  if (1) { out.wind = 1; }")),
               "e.vector_field:4:3: error: a vector field cannot use `if`");
    CHECK_SAYS(errorsOf(effectOf("for (int i = 0; i < 3; ++i) {}")), "`select_gt_0(a, b)` gives b where a > 0");
    CHECK_SAYS(errorsOf(effectOf("out.wind = 1;") + "void g() {}"),
               ":6:1: error: a vector field has only one function");
    CHECK_SAYS(errorsOf(effectOf("out.wind = gust;")), ":4:12: error: there is no constant or local `gust`");
    CHECK_SAYS(errorsOf(effectOf("out.wind = cos(1);")), "`normalize` and `sin`");
    CHECK_SAYS(errorsOf(effectOf("float3 a = 1;")), "every value is a float4");
    CHECK_SAYS(errorsOf(effectOf("out.wind = in.position.x;")), "cannot be picked by name");
    CHECK_SAYS(errorsOf(effectOf("float4 a = 1;")), "never writes the wind");
    CHECK_SAYS(errorsOf(effectOf("out.wind = " + std::string(5000, '(') + "1;")), "the limit is 200");
    CHECK_SAYS(errorsOf(steady, R"(, "with": { "gsut": 1 })"), "did you mean `gust`?");
    const std::string whole = steady;
    for (std::size_t size = 0; size < whole.size(); size += 7) {
        CHECK_SAYS(errorsOf(whole.substr(0, size)), "e.vector_field:");
    }
}

TEST_CASE("a vector_field's comments change no key, and its numbers do") {
    const Project project;
    const std::string graph = graphOf(R"("out": { "op": "field.effect", "file": "e.vector_field" })");
    project.write("e.vector_field", effectOf("out.wind = 1;"));
    project.cook(graph);
    project.write("e.vector_field", effectOf("out.wind  =  1; // Steady.\r"));
    CHECK(project.cook(graph).ran.empty());
    project.write("e.vector_field", effectOf("out.wind = 2;"));
    CHECK(project.cook(graph).frame()->points.floats("velocity")[0] == 2);
}

TEST_CASE("drag carries a particle toward the wind exactly") {
    const auto frame =
        Project()
            .cook(graphOf(
                R"("wind": { "op": "field.direction", "speed": 5 }, "out": { "op": "particles.simulate", "burst": 1, "wind": "@wind", "drag": 2 })",
                "", R"("timeline": { "fps": 5, "frames": 11 })"))
            .frame(10);
    CHECK(near(vectorAt(frame->points, "position", 0), {0, 0, -5 * (2 - (1 - std::exp(-4)) / 2)}, 0.001));
}

TEST_CASE("the loader samples a baked field between its samples, still or animated") {
    const Project project;
    const std::string nodes =
        R"x("out": { "op": "field.grid", "in": "@wind", "min": [-1, 0, 2], "max": [3, 1, 5], "samples": [5, 2, 4] },
        "wind": { "op": "field.expression", "wind": "position.zxy * )x";
    const Cooked still = project.cook(graphOf(nodes + R"(2" })"));
    CHECK(still.output().kind == runtime::OutputKind::Field);
    CHECK_FALSE(still.output().animated);
    const auto windAt = [](const Cooked& field, std::size_t frame, std::array<float, 3> place) {
        const auto wind = runtime::sampleField(field.output(), *field.frame(frame), place);
        return Point(wind[0], wind[1], wind[2]);
    };
    CHECK(near(windAt(still, 0, {0.3F, 0.6F, 4.9F}), {9.8, 0.6, 1.2}));
    CHECK(near(windAt(still, 0, {3, 1, 5}), {10, 6, 2}));
    CHECK(windAt(still, 0, {3.1F, 1, 5}) == Point(0));
    const Cooked moving = project.cook(graphOf(nodes + R"(time" })", "", R"("timeline": { "fps": 1, "frames": 4 })"));
    CHECK(near(windAt(moving, 3, {0.5F, 0.5F, 2.5F}), {7.5, 1.5, 1.5}));
}

}  // namespace kiln::test
