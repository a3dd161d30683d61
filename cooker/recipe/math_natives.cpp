// `std:math`, `core:vec2` and `core:vec3`.
#include <numbers>

#include "math/portable.h"
#include "recipe/machine.h"
#include "values/cook_error.h"

namespace kiln::recipe {
namespace {

using Arguments = std::span<Datum>;

template <auto Function, class Argument>
auto applied(const Argument& argument) {
    if constexpr (requires { Function(argument(0)); }) {
        return Function(argument(0));
    } else if constexpr (requires { Function(argument(0), argument(1)); }) {
        return Function(argument(0), argument(1));
    } else {
        return Function(argument(0), argument(1), argument(2));
    }
}

template <auto Function>
constexpr Native ofNumbers{nullptr, [](const std::array<double, 3>& numbers) -> double {
                               return applied<Function>([&](std::size_t at) { return numbers[at]; });
                           }};

template <auto Function>
constexpr Native ofVectors{[](Machine&, Arguments arguments, const Code&) {
    return Datum::of(vec3(applied<Function>([&](std::size_t at) { return arguments[at].vector(); })));
}};

float single(double x) { return static_cast<float>(x); }
/// A large angle loses its whole turns first, which a float cannot do exactly.
float angle(double x) { return single(std::abs(x) > 50'000 ? std::fmod(x, 2 * std::numbers::pi) : x); }
float otherSide(double x) { return single(std::sqrt(1 - x * x)); }

}  // namespace

Natives mathNatives() {
    return {
        {"panic", {[](Machine& machine, Arguments arguments, const Code&) -> Datum {
             throw CookError(machine.strings[arguments[0].index()]);
         }}},
        {"sin", ofNumbers<[](double x) { return portableSin(angle(x)); }>},
        {"cos", ofNumbers<[](double x) { return portableCos(angle(x)); }>},
        {"tan", ofNumbers<[](double x) { return portableSin(angle(x)) / portableCos(angle(x)); }>},
        {"asin", ofNumbers<[](double x) { return portableAtan2(single(x), otherSide(x)); }>},
        {"acos", ofNumbers<[](double x) { return portableAtan2(otherSide(x), single(x)); }>},
        {"atan", ofNumbers<[](double x) { return portableAtan2(single(x), 1); }>},
        {"atan2", ofNumbers<[](double y, double x) { return portableAtan2(single(y), single(x)); }>},
        {"sqrt", ofNumbers<[](double x) { return std::sqrt(x); }>},
        {"exp", ofNumbers<[](double x) { return portableExp(single(x)); }>},
        {"log", ofNumbers<[](double x) {
             return (x > 0) ? portableLog(single(x)) : std::numeric_limits<float>::quiet_NaN();
         }>},
        {"pow", ofNumbers<[](double x, double y) { return portablePow(single(x), single(y)); }>},
        {"floor", ofNumbers<[](double x) { return std::floor(x); }>},
        {"ceil", ofNumbers<[](double x) { return std::ceil(x); }>},
        {"round", ofNumbers<[](double x) { return std::round(x); }>},
        {"abs", ofNumbers<[](double x) { return std::abs(x); }>},
        {"sign", ofNumbers<[](double x) { return glm::sign(x); }>},
        {"min", ofNumbers<[](double a, double b) { return std::min(a, b); }>},
        {"max", ofNumbers<[](double a, double b) { return std::max(a, b); }>},
        {"clamp", ofNumbers<[](double x, double low, double high) { return std::min(std::max(x, low), high); }>},
        {"dot", ofVectors<[](vec3 a, vec3 b) { return glm::dot(a, b); }>},
        {"cross", ofVectors<[](vec3 a, vec3 b) { return glm::cross(a, b); }>},
        {"length", ofVectors<[](vec3 v) { return glm::length(v); }>},
        {"distance", ofVectors<[](vec3 a, vec3 b) { return glm::distance(a, b); }>},
        {"normalize", ofVectors<[](vec3 v) { return v / glm::length(v); }>},
        {"normalizeSafe", ofVectors<[](vec3 v) { return normalizeOr(v, vec3(0)); }>},
        {"lerp", ofVectors<[](vec3 a, vec3 b, vec3 t) { return a + (b - a) * t.x; }>},
    };
}

}  // namespace kiln::recipe
