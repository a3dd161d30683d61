// Tests wind fields against closed forms, and the language of .vector_field files.
#include <fmt/printf.h>

#include <functional>
#include <numbers>

#include "support/project.h"
#include "support/surface.h"

namespace kiln::test {
namespace {

using WindFormula = std::function<Point(Point place, double time)>;

constexpr const char* steadyEffect = R"(// Other names for everything.
const float4 gust = float4(0, -0.5, 0, 0);
struct before { float4 where : CHANNEL0; float4 air : CHANNEL1; };
struct after { float4 air : CHANNEL1; };
void blow(in before a, out after b) { /* it stacks */ b.air = a.air + gust; })";

const std::string whirlPorts = R"("op": "field.whirl", "speed": 3, "radius": 1.5, "pull": 0.5, "lift": 2)";

/// The text of a .vector_field file, whose body starts on the fourth line.
std::string effectOf(const std::string& body, const std::string& constants = "") {
    return constants + "\nvoid f(in vf_in in, out vf_out out)\n{\n" + body + "\n}\n";
}

std::string windNode(const std::string& ports) { return R"("wind": {)" + ports + "}"; }

constexpr int sampledWindFps = 4;
constexpr int sampledWindFrames = 5;

/// Reads the field of the node `wind` at random points for a second.
Cooked sampleWind(const Project& project, const std::string& nodes) {
    const std::string samplers = R"x(,
        "p": { "op": "points.random", "count": 700, "size": 8 },
        "out": { "op": "geo.set", "in": "@p", "code": "velocity = sample(@wind, position); now = time" })x";
    const std::string timeline = timelineOf(sampledWindFps, sampledWindFrames);
    return project.cook(graphOf(nodes + samplers, R"("precision": { "position": 0 })", timeline));
}

double worstWindError(const Project& project, const std::string& nodes, const WindFormula& formula) {
    const Cooked cooked = sampleWind(project, nodes);
    double worst = 0;
    for (std::size_t index = 0; index < sampledWindFrames; ++index) {
        const double time = static_cast<double>(index) / sampledWindFps;
        const auto frame = cooked.frame(index);
        for (std::size_t row = 0; row < frame->points.rows; ++row) {
            const Point sampled = vectorAt(frame->points, "velocity", row);
            const Point expected = formula(positionAt(frame->points, row), time);
            worst = std::max(worst, glm::distance(sampled, expected));
        }
    }
    return worst;
}

void checkStockEffect(const Project& project, const std::string& ports, const WindFormula& formula) {
    CHECK_MESSAGE(worstWindError(project, windNode(ports), formula) < 2e-5, ports);
}

/// `morePorts` is empty or starts with a comma.
void checkEffectFile(const Project& project, const std::string& text, const std::string& morePorts,
                     const WindFormula& formula) {
    project.write("e.vector_field", text);
    const std::string node = windNode(R"("op": "field.effect", "file": "e.vector_field")" + morePorts);
    CHECK_MESSAGE(worstWindError(project, node, formula) < 2e-5, text);
}

/// The wind of `whirlPorts`.
Point whirlAt(Point place) {
    constexpr double speed = 3;
    constexpr double radius = 1.5;
    constexpr double pull = 0.5;
    constexpr double lift = 2;

    const double fade = radius / (radius * radius + place.x * place.x + place.z * place.z);
    const Point around = 2 * speed * Point(place.z, 0, -place.x);
    const Point outward = 2 * pull * Point(place.x, 0, place.z);
    const Point upward(0, lift * radius, 0);
    return fade * (around - outward + upward);
}

/// A wind of 7 along each axis inside a ball around (1, 0, 0), and calm outside it.
WindFormula windInBall(double radius) {
    return [radius](Point place, double) {
        const bool isInside = glm::distance(place, {1, 0, 0}) < radius;
        return isInside ? Point(7) : Point(0);
    };
}

/// A chain of the same whirl in eighty boxes that fill the sampled space. The last node is `wind`.
std::string whirlInSlabs() {
    constexpr int slabCount = 80;
    constexpr double thickness = 0.125;

    std::string nodes;
    for (int slab = 0; slab < slabCount; ++slab) {
        const double left = slab * thickness - 5;
        std::string ports = whirlPorts;
        if (slab > 0) {
            ports += fmt::sprintf(R"(, "in": "@s%d")", slab - 1);
        }
        ports += fmt::sprintf(R"(, "min": [%f, -9, -9], "max": [%f, 9, 9])", left, left + thickness);

        if (slab == slabCount - 1) {
            nodes += windNode(ports);
        } else {
            nodes += fmt::sprintf(R"("s%d": { %s },)", slab, ports);
        }
    }
    return nodes;
}

Point bakedWindAt(const Cooked& field, std::size_t frame, std::array<float, 3> place) {
    const auto wind = runtime::sampleField(field.output(), *field.frame(frame), place);
    return {wind[0], wind[1], wind[2]};
}

}  // namespace

TEST_CASE("each stock effect matches its closed form, placed by its transform") {
    const Project project;

    const auto freshening = [](Point, double time) { return Point(-2 - time, 0, 0); };
    checkStockEffect(project, R"("op": "field.direction", "speed": "2 + time", "rotate": [0, 90, 0])", freshening);

    const auto wave = [](Point place, double time) {
        const double cycles = 0.3 * (time + 1) + place.z / 5;
        return Point(0, 0, -2 * std::cos(2 * std::numbers::pi * cycles));
    };
    const std::string sinePorts =
        R"("op": "field.sine", "speed": 2, "frequency": 0.3, "wavelength": 5, "phase": 90, "start": -1)";
    checkStockEffect(project, sinePorts, wave);

    const auto suction = [](Point place, double) {
        const Point offset = place - Point(1, 0, 0);
        const double fade = std::max(1 - glm::dot(offset, offset) / 9, 0.0);
        return glm::normalize(offset) * -4.0 * fade;
    };
    checkStockEffect(project, R"("op": "field.sphere", "speed": -4, "radius": 3, "translate": [1, 0, 0])", suction);

    const auto uprightWhirl = [](Point place, double) { return whirlAt(place); };
    checkStockEffect(project, whirlPorts, uprightWhirl);

    const auto tippedWhirl = [](Point place, double) {
        const Point localWind = whirlAt({place.x, place.z, 1 - place.y});
        return Point(localWind.x, -localWind.z, localWind.y);
    };
    checkStockEffect(project, whirlPorts + R"(, "rotate": [90, 0, 0], "translate": [0, 1, 0])", tippedWhirl);

    const auto swizzled = [](Point place, double time) { return Point(place.y, place.z, place.x) * time; };
    checkStockEffect(project, R"("op": "field.expression", "wind": "position.yzx * time")", swizzled);
}

TEST_CASE("vector_field files match their closed forms, with or without their structs") {
    const Project project;

    const auto downdraught = [](Point, double) { return Point(0, -0.5, 0); };
    checkEffectFile(project, steadyEffect, "", downdraught);

    const auto briefGust = [](Point, double time) {
        const bool isPlaying = time >= 0.25 && time < 0.75;
        return isPlaying ? Point(time, 0, 2) : Point(0);
    };
    const std::string gustPorts = R"(, "with": { "gust": ["time", 0, 2] }, "start": 0.25, "duration": 0.5)";
    checkEffectFile(project, steadyEffect, gustPorts, briefGust);

    const std::string ball = effectOf(
        "float4 away = in.position - middle; out.wind = in.wind + select_gt_0(dot(size, size) - dot(away, away), 7);",
        "const float4 middle = float4(1, 0, 0, 0); const float4 size = float4(1, 1, 1, 1);");
    checkEffectFile(project, ball, R"(, "with": { "size": [3, 0, 0] })", windInBall(3));
    checkEffectFile(project, ball, R"(, "with": { "size": 1.25 })", windInBall(2.5));

    const std::string wave =
        effectOf("out.wind = in.wind + float4(1, 2, 0, 0) * sin(dot(float4(0, 0, 2, 0), in.position) + 3 * time);",
                 "const float4 time = float4(9, 9, 9, 9);");
    const auto lateWave = [](Point place, double time) {
        if (time < 0.5) {
            return Point(0);
        }

        return Point(1, 2, 0) * std::sin(2 * place.z + 3 * (time - 0.5));
    };
    checkEffectFile(project, wave, R"(, "start": 0.5)", lateWave);

    const std::string operators = effectOf(
        "out.wind = in.wind + 8 / 4 / 2 - 1 - 1"
        " + -normalize(cross(float4(0, 1, 0, 5), in.position) + float4(0, 0, 0, 1));");
    const auto swirl = [](Point place, double) {
        const double length = std::sqrt(place.x * place.x + place.z * place.z + 1);
        return Point(-1) - Point(place.z, 0, -place.x) / length;
    };
    checkEffectFile(project, operators, "", swirl);

    // Where x is not above 0 this effect divides by zero, and gives no wind.
    const std::string dividing =
        effectOf("out.wind = in.wind + 1 + sin(1 / select_gt_0(dot(in.position, float4(1, 0, 0, 0)), 2));");
    const auto oneSided = [](Point place, double) { return place.x > 0 ? Point(1 + std::sin(0.5)) : Point(0); };
    checkEffectFile(project, dividing, "", oneSided);
}

TEST_CASE("effects add up, and boxes change no value inside them") {
    const Project project;
    project.write("e.vector_field", steadyEffect);
    const auto sum = [](Point place, double) { return whirlAt(place) + Point(0, -0.5, 0); };
    const std::string whirlNode = R"("a": {)" + whirlPorts + "}, ";
    const std::string chained = R"("wind": { "op": "field.effect", "file": "e.vector_field", "in": "@a" })";
    const std::string added = R"(
        "b": { "op": "field.effect", "file": "e.vector_field" },
        "wind": { "op": "field.add", "in": ["@a", "@b"] })";
    CHECK(worstWindError(project, whirlNode + chained, sum) < 2e-5);
    CHECK(worstWindError(project, whirlNode + added, sum) < 2e-5);

    // Slabs that fill the space give, bit for bit, the wind of one effect without a box.
    const Cooked inSlabs = sampleWind(project, whirlInSlabs());
    const Cooked unboxed = sampleWind(project, windNode(whirlPorts));
    CHECK(inSlabs.output().content == unboxed.output().content);

    const std::string turnedBox = windNode(R"("op": "field.direction",
        "min": [-1, -9, -2], "max": [1, 9, 3], "rotate": [0, 45, 0], "translate": [1, 0, 0])");
    const auto windInTurnedBox = [](Point place, double) {
        const double cos45 = std::sqrt(0.5);
        const double across = (place.x - 1 - place.z) * cos45;
        const double along = (place.x - 1 + place.z) * cos45;
        const bool isInside = std::abs(across) <= 1 && along >= -2 && along <= 3;
        return isInside ? Point(-cos45, 0, -cos45) : Point(0);
    };
    CHECK(worstWindError(project, turnedBox, windInTurnedBox) < 1e-6);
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
    CHECK_SAYS(errorsOf(steadyEffect, R"(, "with": { "gsut": 1 })"), "did you mean `gust`?");

    const std::string whole = steadyEffect;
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
    const Project project;
    const std::string nodes = R"(
        "wind": { "op": "field.direction", "speed": 5 },
        "out": { "op": "particles.simulate", "burst": 1, "wind": "@wind", "drag": 2 })";
    const auto frame = project.cook(graphOf(nodes, /*outputKeys=*/"", timelineOf(5, 11))).frame(10);

    constexpr double speed = 5;
    constexpr double drag = 2;
    constexpr double seconds = 2;
    const double lag = (1 - std::exp(-drag * seconds)) / drag;
    CHECK(near(positionAt(frame->points, 0), {0, 0, -speed * (seconds - lag)}, 0.001));
}

TEST_CASE("the loader samples a baked field between its samples, still or animated") {
    const Project project;
    constexpr const char* nodes = R"(
        "out": { "op": "field.grid", "in": "@wind", "min": [-1, 0, 2], "max": [3, 1, 5], "samples": [5, 2, 4] },
        "wind": { "op": "field.expression", "wind": "position.zxy * %s" })";

    const Cooked still = project.cook(graphOf(fmt::sprintf(nodes, "2")));
    CHECK(still.output().kind == runtime::OutputKind::Field);
    CHECK_FALSE(still.output().animated);
    CHECK(near(bakedWindAt(still, 0, {0.3F, 0.6F, 4.9F}), {9.8, 0.6, 1.2}));
    CHECK(near(bakedWindAt(still, 0, {3, 1, 5}), {10, 6, 2}));
    CHECK(bakedWindAt(still, 0, {3.1F, 1, 5}) == Point(0));

    const Cooked moving = project.cook(graphOf(fmt::sprintf(nodes, "time"), /*outputKeys=*/"", timelineOf(1, 4)));
    CHECK(near(bakedWindAt(moving, 3, {0.5F, 0.5F, 2.5F}), {7.5, 1.5, 1.5}));
}

}  // namespace kiln::test
