// Tests the expression language: its meaning, its accuracy, and that all SIMD targets agree.
#include <fmt/core.h>
#include <fmt/printf.h>

#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include "math/context.h"
#include "support/project.h"

namespace kiln::test {
namespace {

/// The node `out` runs the code on random points within 100 m of the origin along each axis.
std::string codeOnRandomPoints(const std::string& code, int count) {
    constexpr const char* nodes = R"(
        "p": { "op": "points.random", "size": 200, "count": %d },
        "out": { "op": "geo.set", "in": "@p", "code": "%s" })";
    return fmt::sprintf(nodes, count, code);
}

runtime::FramePtr evaluateCode(const std::string& code, int count = 1) {
    const std::string graphKeys = R"x(
        "define": ["let twice = half * 4", "let half = $size / 2", "fn step(x) = x + 100", "fn at(list, i) = list[i]"],
        "inputs": {
            "size": { "type": "float", "default": 3 },
            "kind": { "type": "enum", "choices": ["a", "b"], "default": "b" } })x";
    const Project project;
    return project.cook(graphOf(codeOnRandomPoints(code, count), /*outputKeys=*/"", graphKeys)).frame();
}

/// The worst error of the code's `y` against `exact(x)`. The error is relative where the exact value is above 1.
double worstError(const std::string& code, double (*exact)(double)) {
    const auto frame = evaluateCode(code, 20000);
    const auto arguments = frame->points.floats("x");
    const auto results = frame->points.floats("y");

    double worst = 0;
    for (std::size_t row = 0; row < frame->points.rows; ++row) {
        const double expected = exact(arguments[row]);
        const double error = std::abs(results[row] - expected) / std::max(1.0, std::abs(expected));
        worst = std::max(worst, error);
    }
    return worst;
}

double meanOfProducts(const runtime::Table& table, const char* first, const char* second) {
    const auto firstValues = table.floats(first);
    const auto secondValues = table.floats(second);
    const double sum = std::inner_product(firstValues.begin(), firstValues.end(), secondValues.begin(), 0.0);
    return sum / static_cast<double>(table.rows);
}

/// Each of these must be true on one point, with the definitions and inputs of `evaluateCode`.
const std::vector<std::string> trueExpressions{
    "1 + 2 * 3 == 7",
    "7 / 2 == 3.5",
    "div(-7, 2) == -4",
    "-7 % 3 == 2",
    "7 % -3 == -2",
    "-5.5 % 2 == 0.5",
    "2147483647 + 1 == -2147483648",
    "1 / 0 == 0",
    "div(1, 0) == 0",
    "5 % 0 == 0",
    "5.5 % 0 == 0",
    "div(-2147483648, -1) == -2147483648",
    "sqrt(-1) == 0",
    "log(0) == 0",
    "log(-1) == 0",
    "normalize(vec3(0)) == vec3(0)",
    "pow(10, 2) == 100",
    "pow(-2, 3) == -8",
    "pow(-2, 0.5) == 0",
    "pow(0, 0) == 1",
    "pow(2, -2) == 0.25",
    "log2(8) == 3",
    "exp(0) == 1",
    "int(-2.7) == -2",
    "int(1e20) == 2147483647",
    "round(2.5) == 3",
    "round(-2.5) == -3",
    "round(0.49999997) == 0",
    "ceil(-1.5) == -1",
    "fract(-0.25) == 0.75",
    "abs(-3) == 3",
    "sign(-0.1) == -1",
    "min(4, 2, 3) == 2",
    "max(16777217, 0) - 16777216 == 1",
    "clamp(vec2(-1, 5), 0, 1) == vec2(0, 1)",
    "mix(2, 4, 0.5) == 3",
    "smoothstep(0, 2, 1) == 0.5",
    "smoothstep(1, 0, 0) == 1",
    "remap(5, 0, 10, 2, 4) == 3",
    "vec4(vec2(1, 2), 3, 4).wzx == vec3(4, 3, 1)",
    "vec3(vec4(1, 2, 3, 4)).b == 3",
    "cross(vec3(1, 0, 0), vec3(0, 1, 0)) == vec3(0, 0, 1)",
    "distance(vec2(1), vec2(4, 5)) == 5",
    "dot(vec2(1, 2), vec2(3, 4)) == 11",
    "reflect(vec2(1, -1), vec2(0, 1)) == vec2(1)",
    "(true ? 1 : vec2(5)) == vec2(1)",
    "!(1 > 2) && 2 >= 2 || false",
    "(6 & 3 | 8) == 10",
    "(1 << 4) == 16",
    "(-8 >> 1) == -4",
    "twice == 6",
    "step(1) == 101",
    "$kind == 'b'",
    "$kind != 'a'",
    "[1, 2.5, 4][1] == 2.5",
    "at([1, 2, 3], -4) == 1",
    "[1, 2, 3][9] == 3",
    "len([1, 2, 3]) == 3",
    "ramp([0, 10, 30], 0.75) == 20",
    "ramp([0, 10], 7) == 10",
    "ramp(['#000000', '#ffffff'], 0.5) == vec4(0.5, 0.5, 0.5, 1)",
    "abs('#ff8020'.g - 0.2158605) < 1e-7",
    "rand(3, 1) == rand(3.0, 1)",
    "rand(-0.0) == rand(0)",
    "rand(1, 2) != rand(2, 1)",
    "rand(16777217) != rand(16777216)",
    "noise(vec3(0.3), 0) == noise(vec3(0.3))",
    "noise(vec2(0.3), 1) != noise(vec2(0.3), 2)",
    "scale == vec3(1)",
    "rotation == vec4(0, 0, 0, 1)",
    "count == 1",
    "distance(rotate(euler(vec3(pi / 2, pi / 2, 0)), vec3(0, 1, 0)), vec3(1, 0, 0)) < 1e-6",
    "distance(rotate(aim(vec3(3, 4, 0)), vec3(0, 0, -5)), vec3(3, 4, 0)) < 1e-5",
    "distance(rotate(align(vec3(0, 1, 0), vec3(0, -2, 0)), vec3(0, 1, 0)), vec3(0, -1, 0)) < 1e-6",
    "distance(rotate(align(vec3(1, 0, 0), vec3(0, 3, 4)), vec3(5, 0, 0)), vec3(0, 3, 4)) < 1e-5",
    "distance(rotate(axis_angle(vec3(0, 2, 0), pi / 2), vec3(1, 0, 0)), vec3(0, 0, -1)) < 1e-6"};

}  // namespace

TEST_CASE("expressions mean what the reference says") {
    std::string code;
    for (std::size_t index = 0; index < trueExpressions.size(); ++index) {
        code += fmt::format("t{} = {}; ", index, trueExpressions[index]);
    }

    const auto frame = evaluateCode(code);
    for (std::size_t index = 0; index < trueExpressions.size(); ++index) {
        const std::string attribute = fmt::format("t{}", index);
        CHECK_MESSAGE(frame->points.ints(attribute)[0] == 1, trueExpressions[index]);
    }
}

TEST_CASE("writes create attributes of the right type") {
    const auto frame = evaluateCode(
        "n = 3; whole = int(2.9); lit = id > 0; scale = 2; color = vec3(0.5); color.a *= 0.5; strand = 4.0; "
        "let v = 1; v += 1; pair = vec2(v, n); pair.yx += vec2(10, 20); let length = length(pair); far = length");
    const runtime::Table& points = frame->points;
    CHECK(points.find("n")->type == runtime::ColumnType::Float);
    CHECK(points.ints("whole")[0] == 2);
    CHECK(points.find("lit")->type == runtime::ColumnType::Bool);
    CHECK(points.floats("scale")[2] == 2);
    CHECK(points.floats("color")[3] == 0.5F);
    CHECK(points.ints("strand")[0] == 4);
    CHECK(points.floats("pair")[0] == 22);
    CHECK(points.floats("far")[0] == doctest::Approx(std::hypot(22, 13)));
    CHECK(points.find("v") == nullptr);
}

TEST_CASE("portable maths agrees with the C library") {
    CHECK(worstError("x = position.x * 10; y = sin(x)", std::sin) < 2e-7);
    CHECK(worstError("x = position.x * 10; y = cos(x)", std::cos) < 2e-7);
    CHECK(worstError("x = position.x * 0.8; y = exp(x)", std::exp) < 2e-7);
    CHECK(worstError("x = exp(position.x * 0.85); y = log(x)", std::log) < 2e-7);
    CHECK(worstError("x = position.x / 20; y = atan(x)", std::atan) < 3e-7);
    CHECK(worstError("x = position.x / 20; y = atan(x, -2)", [](double x) { return std::atan2(x, -2); }) < 3e-7);
    CHECK(worstError("x = position.x / 100; y = asin(x)", std::asin) < 4e-7);
    CHECK(worstError("x = position.x / 100; y = acos(x)", std::acos) < 4e-7);
    CHECK(worstError("x = position.x / 20; y = tanh(x)", std::tanh) < 3e-7);
    CHECK(worstError("x = abs(position.x); y = pow(x, 2.5)", [](double x) { return std::pow(x, 2.5); }) < 2e-6);
}

TEST_CASE("rand is even, and noise is bounded, smooth and sums into fbm") {
    const std::string code =
        "r = rand(id, 1); s = rand(id, 2); n = noise(position); flat = noise(position.xz); "
        "jump = abs(noise(position + 0.001) - n); "
        "gap = abs(fbm(position, 1 + id % 3, 5) - noise(position, 5)"
        " - float(id % 3 > 0) * noise(position * 2, 5) / 2"
        " - float(id % 3 > 1) * noise(position * 4, 5) / 4); "
        "seam = abs(tiled_noise(vec2(0, r), 5, 3) - tiled_noise(vec2(1, r), 5, 3))"
        " + distance(tiled_cellular(vec2(r, 0), 4), tiled_cellular(vec2(r, 1), 4)); "
        "order = cellular(position).y - cellular(position).x";
    const auto frame = evaluateCode(code, 40000);
    const runtime::Table& points = frame->points;

    CHECK(smallestIn(points, "r") >= 0);
    CHECK(largestIn(points, "r") < 1);
    CHECK(std::abs(meanOfProducts(points, "r", "r") - 1.0 / 3) < 0.006);
    CHECK(std::abs(meanOfProducts(points, "r", "s") - 0.25) < 0.006);

    for (const char* noise : {"n", "flat"}) {
        CHECK(largestIn(points, noise) <= 1);
        CHECK(largestIn(points, noise) > 0.75);
        CHECK(smallestIn(points, noise) < -0.75);
        CHECK(std::abs(meanOfProducts(points, noise, "r")) < 0.006);
    }

    CHECK(largestIn(points, "jump") < 0.01);
    CHECK(largestIn(points, "gap") < 1e-6);
    CHECK(largestIn(points, "seam") < 1e-5);
    CHECK(smallestIn(points, "order") >= 0);
}

TEST_CASE("every SIMD target gives the same bits") {
    const std::string code =
        "let p = position * pow(10, id % 14 - 6); "
        "a = sin(p) + cos(p); b = exp(min(p, 80)); c = log(p); d = pow(p, position.y / 60 + 1.7); "
        "e = atan(p, p.zxy); f = vec4(floor(p.x), trunc(p.y), round(p.z), fract(p.x)); "
        "g = int(p.x); h = int(int(p.y) >> id << index % 3); "
        "i = vec3(fbm(p, id % 6), fbm(p.xy, 3, id), tiled_noise(p.xy, 3, 2)); "
        "j = cellular(p); k = rand(p); l = p % position.y; m = sqrt(p)";
    const std::string graph = graphOf(codeOnRandomPoints(code, 5003));

    std::set<std::string> contents;
    for (const Simd target : {Simd::Baseline, Simd::Sse4, Simd::Avx2, Simd::Avx512}) {
        const Project project;
        withSimd(target, [&] { contents.insert(project.cook(graph).output().content); });
    }
    CHECK(contents.size() == 1);
}

TEST_CASE("ports take expressions, also inside arrays, and ints round") {
    const Project project;
    const std::string nodes = R"(
        "p": { "op": "points.random", "count": "$n / 2", "size": 0 },
        "out": { "op": "geo.transform", "in": "@p", "translate": [1, "$n * 2", "$v.y"] })";
    const std::string origin = R"("origin": [0, 0, "$n * 1000000"])";
    const std::string inputs = R"("inputs": {
        "n": { "type": "int", "default": 5.0 },
        "v": { "type": "vec2", "default": 0, "step": 0.25 } })";
    const Cooked cooked = project.cook(graphOf(nodes, origin, inputs), {"v=[0,0.6]"});

    CHECK(cooked.frame()->points.rows == 3);
    CHECK(cooked.frame()->points.floats("position")[1] == 10);
    CHECK(cooked.frame()->points.floats("position")[2] == 0.5F);
    CHECK(cooked.output().origin[2] == 5e6);
}

}  // namespace kiln::test
