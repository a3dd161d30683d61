#include "math/portable.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "math/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "math/portable.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h:
#include "math/portable-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {

SineCosine ofQuarters(float rest, std::int32_t quarters) {
    return {hn::GetLane(sineFromQuarters(splat(rest), splatInt(quarters))),
            hn::GetLane(sineFromQuarters(splat(rest), splatInt(quarters + 1)))};
}

float oneSin(float x) { return hn::GetLane(sine(splat(x))); }
float oneCos(float x) { return hn::GetLane(cosine(splat(x))); }
float oneLog(float x) { return hn::GetLane(logarithm(splat(x))); }
float oneExp(float x) { return hn::GetLane(exponential(splat(x))); }
float onePow(float x, float y) { return hn::GetLane(power(splat(x), splat(y))); }
float oneAtan2(float y, float x) { return hn::GetLane(arcTangent(splat(y), splat(x))); }

FloatRange scanRange(const float* values, std::size_t count) {
    const FloatTag tag;
    Floats low = splat(std::numeric_limits<float>::max());
    Floats high = splat(std::numeric_limits<float>::lowest());
    Floats poison = splat(0);  // Infinity or NaN times zero sets exponent bits that stay set.
    for (std::size_t at = 0; at < count;) {
        const bool full = at + hn::Lanes(tag) <= count;
        const Floats value = full ? hn::LoadU(tag, values + at) : splat(values[at]);
        low = hn::Min(low, value);
        high = hn::Max(high, value);
        poison = hn::Or(poison, value * splat(0));
        at += full ? hn::Lanes(tag) : 1;
    }
    return {hn::GetLane(hn::MinOfLanes(tag, low)) + 0.0F, hn::GetLane(hn::MaxOfLanes(tag, high)) + 0.0F,
            hn::AllTrue(tag, poison == splat(0))};
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

SineCosine sineCosineOfTurns(double turns) {
    const double quarters = (turns - std::floor(turns)) * 4;
    const double whole = std::floor(quarters + 0.5);
    return KILN_DISPATCH(ofQuarters)(static_cast<float>((quarters - whole) * (std::numbers::pi / 2)),
                                     static_cast<std::int32_t>(whole));
}

float portableSin(float radians) { return KILN_DISPATCH(oneSin)(radians); }
float portableCos(float radians) { return KILN_DISPATCH(oneCos)(radians); }
float portableLog(float x) { return KILN_DISPATCH(oneLog)(x); }
float portableExp(float x) { return KILN_DISPATCH(oneExp)(x); }
float portablePow(float x, float y) { return KILN_DISPATCH(onePow)(x, y); }
float portableAtan2(float y, float x) { return KILN_DISPATCH(oneAtan2)(y, x); }
FloatRange rangeOf(std::span<const float> values) { return KILN_DISPATCH(scanRange)(values.data(), values.size()); }

}  // namespace kiln
#endif
