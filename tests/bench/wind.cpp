// Measures vector fields: one effect against the same formula in C++, and many effects in small boxes.
#include <fmt/core.h>

#include <optional>
#include <stdexcept>

#include "bench/jobs.h"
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

constexpr Whirl measuredWhirl{.speed = 3, .radius = 1.5F, .pull = 0.5F, .lift = 2};
constexpr int windRuns = 15;

std::shared_ptr<const FieldEffect> whirlEffect(std::optional<Box> box, vec3 centre) {
    const Whirl& whirl = measuredWhirl;
    const auto blow =
        blowByProgram(whirlingWind(), {vec4(whirl.speed), vec4(whirl.radius), vec4(whirl.pull), vec4(whirl.lift)}, 0);
    const FieldEffect effect{.blow = blow, .box = box, .placement = {mat3(1), centre}};
    return std::make_shared<const FieldEffect>(effect);
}

Field fieldOfOneWhirl(vec3 centre) {
    Field field;
    field.effects.push_back(whirlEffect(std::nullopt, centre));
    return field;
}

double secondsToSample(const Field& field, const Attributes& points) {
    const auto sampleAll = [&] { field.at(points.at("position")); };
    double seconds = 0;
    withThreads(1, [&] { seconds = fastestOf(sampleAll, windRuns); });
    return seconds;
}

[[gnu::noinline]] void whirlByHand(std::span<const vec3> places, std::span<vec3> winds, const Whirl& whirl) {
    for (std::size_t row = 0; row < places.size(); ++row) {
        const vec3 place = places[row];
        const float fade = whirl.radius / (whirl.radius * whirl.radius + place.x * place.x + place.z * place.z);
        const float alongX = 2 * (whirl.speed * place.z - whirl.pull * place.x);
        const float alongY = whirl.lift * whirl.radius;
        const float alongZ = 2 * (-whirl.speed * place.x - whirl.pull * place.z);
        const vec3 wind = fade * vec3(alongX, alongY, alongZ);
        winds[row] = std::isfinite(wind.x + wind.y + wind.z) ? wind : vec3(0);
    }
}

/// Kiln learns the settings only at run time, so the compiler must not fold them into the peer's loop.
Whirl hiddenFromOptimiser(const Whirl& whirl) {
    const volatile float one = 1;
    return {whirl.speed * one, whirl.radius * one, whirl.pull * one, whirl.lift * one};
}

}  // namespace

void benchWhirl() {
    const Attributes points = randomPoints(1'000'000, vec3(100), /*seed=*/1);
    std::vector<vec3> places(points.size);
    for (std::size_t row = 0; row < points.size; ++row) {
        places[row] = points.positions()[row];
    }

    std::vector<vec3> loopWinds(points.size);
    const Whirl whirl = hiddenFromOptimiser(measuredWhirl);
    const double loopSeconds = fastestOf([&] { whirlByHand(places, loopWinds, whirl); }, windRuns);

    const Field field = fieldOfOneWhirl(vec3(0));
    constexpr std::size_t comparedRow = 7;
    const vec3 kilnWind = view<3>(field.at(points.at("position")))[comparedRow];
    if (glm::distance(kilnWind, loopWinds[comparedRow]) > 1e-5) {
        throw std::runtime_error("the two whirls differ");
    }

    printComparison({.job = "whirl",
                     .kilnSeconds = secondsToSample(field, points),
                     .peer = "a C++ loop at -O2",
                     .peerSeconds = loopSeconds,
                     .target = 1,
                     .note = "a million points, one thread"});
}

void benchManyBoxes() {
    const Attributes points = randomPoints(1'000'000, vec3(100), /*seed=*/1);
    const Attributes centres = randomPoints(100, vec3(90), /*seed=*/2);
    const Box box{vec3(-5), vec3(5)};
    Field boxedWhirls;
    for (std::size_t row = 0; row < centres.size; ++row) {
        boxedWhirls.effects.push_back(whirlEffect(box, centres.positions()[row]));
    }

    const double unboxedSeconds = secondsToSample(fieldOfOneWhirl(vec3(1)), points);
    const double boxedSeconds = secondsToSample(boxedWhirls, points);
    fmt::print("boxes    100 whirls in 10 m boxes take {:.4f} s, ", boxedSeconds);
    fmt::print("and one over all of a 100 m cube {:.4f} s: ", unboxedSeconds);
    fmt::print("{:.1f} times (target under 10)\n", boxedSeconds / unboxedSeconds);
}

}  // namespace kiln::test
