// `std:math`, `core:vec2` and `core:vec3`.
#include "math/portable.h"
#include "recipe/machine.h"
#include "values/cook_error.h"

namespace kiln::recipe {
namespace {

using Arguments = std::span<Datum>;

/// Makes a native of a function of numbers, or with `Vectors` of vectors.
template <auto Function, bool Vectors = false>
Datum native(Machine& /*machine*/, Arguments arguments, const Code& call) {
    const auto argument = [&](std::size_t at) {
        if constexpr (Vectors) {
            return arguments[at].vector();
        } else {
            return arguments[at].numbers[0];
        }
    };
    const auto result = [&] {
        if constexpr (requires { Function(argument(0)); }) {
            return Function(argument(0));
        } else if constexpr (requires { Function(argument(0), argument(1)); }) {
            return Function(argument(0), argument(1));
        } else {
            return Function(argument(0), argument(1), argument(2));
        }
    }();
    if constexpr (std::is_same_v<decltype(result), const vec3>) {
        return Datum::of(result);
    } else {
        return {{narrowed(result, call.type.kind)}};
    }
}

float single(double x) { return static_cast<float>(x); }
float otherSide(double x) { return single(std::sqrt(1 - x * x)); }

}  // namespace

Natives mathNatives() {
    return {
        {"panic",
         [](Machine& machine, Arguments arguments, const Code&) -> Datum {
             throw CookError(machine.strings[arguments[0].index()]);
         }},
        {"sin", native<[](double x) { return portableSin(single(x)); }>},
        {"cos", native<[](double x) { return portableCos(single(x)); }>},
        {"tan", native<[](double x) { return portableSin(single(x)) / portableCos(single(x)); }>},
        {"asin", native<[](double x) { return portableAtan2(single(x), otherSide(x)); }>},
        {"acos", native<[](double x) { return portableAtan2(otherSide(x), single(x)); }>},
        {"atan", native<[](double x) { return portableAtan2(single(x), 1); }>},
        {"atan2", native<[](double y, double x) { return portableAtan2(single(y), single(x)); }>},
        {"sqrt", native<[](double x) { return std::sqrt(x); }>},
        {"exp", native<[](double x) { return portableExp(single(x)); }>},
        {"log",
         native<[](double x) { return (x > 0) ? portableLog(single(x)) : std::numeric_limits<float>::quiet_NaN(); }>},
        {"pow", native<[](double x, double y) { return portablePow(single(x), single(y)); }>},
        {"floor", native<[](double x) { return std::floor(x); }>},
        {"ceil", native<[](double x) { return std::ceil(x); }>},
        {"round", native<[](double x) { return std::round(x); }>},
        {"abs", native<[](double x) { return std::abs(x); }>},
        {"sign", native<[](double x) { return glm::sign(x); }>},
        {"min", native<[](double a, double b) { return std::min(a, b); }>},
        {"max", native<[](double a, double b) { return std::max(a, b); }>},
        {"clamp", native<[](double x, double low, double high) { return std::min(std::max(x, low), high); }>},
        {"dot", native<[](vec3 a, vec3 b) { return glm::dot(a, b); }, true>},
        {"cross", native<[](vec3 a, vec3 b) { return glm::cross(a, b); }, true>},
        {"length", native<[](vec3 v) { return glm::length(v); }, true>},
        {"distance", native<[](vec3 a, vec3 b) { return glm::distance(a, b); }, true>},
        {"normalize", native<[](vec3 v) { return v / glm::length(v); }, true>},
        {"normalizeSafe", native<[](vec3 v) { return normalizeOr(v, vec3(0)); }, true>},
        {"lerp", native<[](vec3 a, vec3 b, vec3 t) { return a + (b - a) * t.x; }, true>},
    };
}

}  // namespace kiln::recipe
