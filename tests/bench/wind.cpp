#include <fmt/core.h>

#include "bench/measure.h"
#include "math/parallel.h"
#include "ops/field/effects.h"
#include "ops/points/generate.h"

namespace kiln::test {
namespace {

struct Whirl {
    float speed;
    float radius;
    float pull;
    float lift;
};

constexpr Whirl settings{3, 1.5F, 0.5F, 2};

std::shared_ptr<const FieldEffect> whirlIn(std::optional<Box> box, vec3 at) {
    return std::make_shared<const FieldEffect>(FieldEffect{
        blowByProgram(whirlingWind(),
                      {vec4(settings.speed), vec4(settings.radius), vec4(settings.pull), vec4(settings.lift)}, 0),
        box,
        {mat3(1), at}});
}

double secondsFor(const Field& field, const Attributes& points) {
    double seconds = 0;
    withThreads(1, [&] { seconds = fastestOf([&] { field.at(points.at("position")); }, 15); });
    return seconds;
}

__attribute__((noinline)) void whirlByHand(std::span<const vec3> places, std::span<vec3> winds, const Whirl& whirl) {
    for (std::size_t row = 0; row < places.size(); ++row) {
        const vec3 p = places[row];
        const float fade = whirl.radius / (whirl.radius * whirl.radius + p.x * p.x + p.z * p.z);
        const vec3 wind = fade * vec3(2 * (whirl.speed * p.z - whirl.pull * p.x), whirl.lift * whirl.radius,
                                      2 * (-whirl.speed * p.x - whirl.pull * p.z));
        winds[row] = std::isfinite(wind.x + wind.y + wind.z) ? wind : vec3(0);
    }
}

}  // namespace

void whirl() {
    const Attributes points = randomPoints(1'000'000, vec3(100), 1);
    std::vector<vec3> places(points.size);
    std::vector<vec3> winds(points.size);
    std::ranges::generate(places, [&, row = std::size_t{0}]() mutable { return points.positions()[row++]; });
    const volatile float unknown = 1;
    const double peer = fastestOf(
        [&] {
            whirlByHand(places, winds,
                        {settings.speed * unknown, settings.radius * unknown, settings.pull * unknown,
                         settings.lift * unknown});
        },
        15);
    const Field field{{whirlIn(std::nullopt, vec3(0))}, {}};
    if (glm::distance(view<3>(field.at(points.at("position")))[7], winds[7]) > 1e-5) {
        throw std::runtime_error("the two whirls differ");
    }
    printRatio("whirl", secondsFor(field, points), "a C++ loop at -O2", peer, 1, "a million points, one thread");
}

void manyBoxes() {
    const Attributes points = randomPoints(1'000'000, vec3(100), 1);
    const Attributes centres = randomPoints(100, vec3(90), 2);
    Field many;
    for (std::size_t row = 0; row < centres.size; ++row) {
        many.effects.push_back(whirlIn(Box{vec3(-5), vec3(5)}, centres.positions()[row]));
    }
    const double whole = secondsFor({{whirlIn(std::nullopt, vec3(1))}, {}}, points);
    const double boxed = secondsFor(many, points);
    fmt::print(
        "boxes    100 whirls in 10 m boxes take {:.4f} s, and one over all of a 100 m cube {:.4f} s: {:.1f} times "
        "(target under 10)\n",
        boxed, whole, boxed / whole);
}

}  // namespace kiln::test
