// Kiln's transcendental functions, for vectors of any width. They use only operations that IEEE 754 fixes exactly, in
// a fixed order, so every CPU gives the same bits. Highway includes this file once for each target.
#if defined(KILN_PORTABLE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_PORTABLE_INL
#undef KILN_PORTABLE_INL
#else
#define KILN_PORTABLE_INL
#endif

#include <hwy/highway.h>

#include <numbers>

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, 16>;
using IntTag = hn::RebindToSigned<FloatTag>;
using WordTag = hn::RebindToUnsigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;
using Words = hn::Vec<WordTag>;

HWY_INLINE Floats splat(float value) { return hn::Set(FloatTag(), value); }
HWY_INLINE Ints splatInt(std::int32_t value) { return hn::Set(IntTag(), value); }
HWY_INLINE Words splatWord(std::uint32_t value) { return hn::Set(WordTag(), value); }

template <class Vector>
HWY_INLINE Floats asFloats(Vector bits) {
    return hn::BitCast(FloatTag(), bits);
}
template <class Vector>
HWY_INLINE Ints asInts(Vector bits) {
    return hn::BitCast(IntTag(), bits);
}
template <class Vector>
HWY_INLINE Words asWords(Vector bits) {
    return hn::BitCast(WordTag(), bits);
}

HWY_INLINE Floats toFloats(Ints value) { return hn::ConvertTo(FloatTag(), value); }
HWY_INLINE auto hasBit(Ints value, std::int32_t bit) {
    return hn::RebindMask(FloatTag(), hn::TestBit(value, splatInt(bit)));
}

// The CPUs' own minimum, maximum and conversion disagree about NaN, zeros and overflow.
HWY_INLINE Floats smaller(Floats a, Floats b) { return hn::IfThenElse(a < b, a, b); }
HWY_INLINE Floats larger(Floats a, Floats b) { return hn::IfThenElse(a > b, a, b); }
HWY_INLINE Floats clamped(Floats x, float low, float high) { return smaller(larger(x, splat(low)), splat(high)); }
HWY_INLINE Floats floored(Floats x) { return hn::Floor(x) + splat(0); }
HWY_INLINE Floats truncated(Floats x) { return hn::Trunc(x) + splat(0); }

HWY_INLINE Ints toInts(Floats x) {
    const Ints converted =
        hn::ConvertTo(IntTag(), clamped(hn::IfThenElseZero(x == x, x), -2147483648.0F, 2147483520.0F));
    return hn::IfThenElse(hn::RebindMask(IntTag(), x > splat(2147483520.0F)), splatInt(INT32_MAX), converted);
}

HWY_INLINE Floats quotient(Floats a, Floats b) { return hn::IfThenZeroElse(b == splat(0), a / b); }
HWY_INLINE Floats squareRoot(Floats x) { return hn::Sqrt(hn::IfThenZeroElse(x <= splat(0), x)); }

/// Coefficients from the highest power down.
template <class... Rest>
HWY_INLINE Floats polynomial(Floats x, float first, Rest... rest) {
    Floats sum = splat(first);
    ((sum = sum * x + splat(rest)), ...);
    return sum;
}

/// The sine of `rest` radians, within an eighth of a turn, plus whole quarter turns.
HWY_INLINE Floats sineFromQuarters(Floats rest, Ints quarters) {
    const Floats square = rest * rest;
    const Floats sine =
        rest + rest * square * polynomial(square, -1.9515295891e-4F, 8.3321608736e-3F, -1.6666654611e-1F);
    const Floats cosine =
        polynomial(square, 2.443315711809948e-5F, -1.388731625493765e-3F, 4.166664568298827e-2F, -0.5F, 1.0F);
    const Floats value = hn::IfThenElse(hasBit(quarters, 1), cosine, sine);
    return hn::IfThenElse(hasBit(quarters, 2), splat(0) - value, value);
}

HWY_INLINE Floats shiftedSine(Floats x, std::int32_t extraQuarters) {
    const Floats quarters = floored(x * splat(2 / std::numbers::pi_v<float>) + splat(0.5F));
    // A quarter turn in pieces whose products with the count are exact up to about 50,000 radians.
    Floats rest = x - quarters * splat(1.5703125F);
    rest = rest - quarters * splat(4.8351287841796875e-4F);
    rest = rest - quarters * splat(3.13855707645416259765625e-7F);
    rest = rest - quarters * splat(6.077100628276710381e-11F);
    rest = hn::IfThenElse(hn::Abs(rest) > splat(1), splat(0), rest);
    return sineFromQuarters(rest, toInts(quarters) + splatInt(extraQuarters));
}

HWY_INLINE Floats sine(Floats x) { return shiftedSine(x, 0); }
HWY_INLINE Floats cosine(Floats x) { return shiftedSine(x, 1); }

HWY_INLINE Floats arcTangent(Floats y, Floats x) {
    constexpr float pi = std::numbers::pi_v<float>;
    const Floats ratio = quotient(smaller(hn::Abs(x), hn::Abs(y)), larger(hn::Abs(x), hn::Abs(y)));
    const auto upper = ratio > splat(0.41421356F);
    const Floats t = hn::IfThenElse(upper, (ratio - splat(1)) / (ratio + splat(1)), ratio);
    const Floats square = t * t;
    Floats angle =
        t +
        t * square * polynomial(square, 8.05374449538e-2F, -1.38776856032e-1F, 1.99777106478e-1F, -3.33329491539e-1F);
    angle = hn::IfThenElse(upper, angle + splat(pi / 4), angle);
    angle = hn::IfThenElse(hn::Abs(y) > hn::Abs(x), splat(pi / 2) - angle, angle);
    angle = hn::IfThenElse(x < splat(0), splat(pi) - angle, angle);
    return hn::IfThenElse(y < splat(0), splat(0) - angle, angle);
}

constexpr float logTwoHigh = 0.693359375F;
constexpr float logTwoLow = -2.12194440e-4F;

HWY_INLINE Floats twoToThe(Ints exponent) { return asFloats(hn::ShiftLeft<23>(exponent + splatInt(127))); }

HWY_INLINE Floats exponential(Floats x) {
    const Floats held = clamped(x, -110, 90);
    const Floats doublings = floored(held * splat(std::numbers::log2e_v<float>) + splat(0.5F));
    const Floats rest = held - doublings * splat(logTwoHigh) - doublings * splat(logTwoLow);
    const Floats series = polynomial(rest, 1.9875691500e-4F, 1.3981999507e-3F, 8.3334519073e-3F, 4.1665795894e-2F,
                                     1.6666665459e-1F, 0.5F);
    const Ints exponent = hn::ConvertTo(IntTag(), doublings);
    const Ints half = hn::ShiftRight<1>(exponent);
    return hn::IfThenElse(x == x, (series * rest * rest + rest + splat(1)) * twoToThe(half) * twoToThe(exponent - half),
                          x);
}

HWY_INLINE Floats logarithm(Floats x) {
    const auto tiny = x < splat(0x1p-126F);
    const Words bits = asWords(hn::IfThenElse(tiny, x * splat(0x1p24F), x));
    // Splits x into 2^exponent times a mantissa between the roots of a half and of two.
    const Ints exponent = hn::ShiftRight<23>(asInts(bits - splatWord(0x3F3504F3)));
    const Floats rest = asFloats(bits - hn::ShiftLeft<23>(asWords(exponent))) - splat(1);
    const Floats doublings = toFloats(exponent) - hn::IfThenElseZero(tiny, splat(24));
    const Floats square = rest * rest;
    const Floats series =
        polynomial(rest, 7.0376836292e-2F, -1.1514610310e-1F, 1.1676998740e-1F, -1.2420140846e-1F, 1.4249322787e-1F,
                   -1.6668057665e-1F, 2.0000714765e-1F, -2.4999993993e-1F, 3.3333331174e-1F);
    const Floats small = series * rest * square + doublings * splat(logTwoLow) - square * splat(0.5F);
    const Floats result = rest + small + doublings * splat(logTwoHigh);
    return hn::IfThenZeroElse(x <= splat(0), hn::IfThenElse(x <= splat(0x1.fffffep127F), result, x));
}

HWY_INLINE Floats power(Floats x, Floats y) {
    const auto whole = floored(y) == y;
    const Ints steps = toInts(hn::Abs(y));
    // Small whole powers multiply out, so that pow(10, 2) is exactly 100.
    Floats product = splat(1);
    Floats factor = x;
    for (std::int32_t bit = 1; bit < 128; bit *= 2) {
        product = hn::IfThenElse(hasBit(steps, bit), product * factor, product);
        factor = factor * factor;
    }
    product = hn::IfThenElse(y < splat(0), quotient(splat(1), product), product);
    const Floats magnitude = hn::IfThenZeroElse(x == splat(0), exponential(y * logarithm(hn::Abs(x))));
    const Floats ofNegative =
        hn::IfThenElseZero(whole, hn::IfThenElse(hasBit(steps, 1), splat(0) - magnitude, magnitude));
    return hn::IfThenElse(hn::And(whole, hn::Abs(y) < splat(128)), product,
                          hn::IfThenElse(x < splat(0), ofNegative, magnitude));
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
