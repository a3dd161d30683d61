// Kiln's transcendental functions, for vectors of any width. They use only operations that IEEE 754 fixes exactly, in
// a fixed order, so every CPU gives the same bits. Highway includes this file once for each target.
#if defined(KILN_PORTABLE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_PORTABLE_INL
#undef KILN_PORTABLE_INL
#else
#define KILN_PORTABLE_INL
#endif

#include <hwy/highway.h>

#include <cstdint>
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

// The `as` functions reinterpret bits, and the `to` functions convert values.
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

/// Returns a mask for choosing between floats. `bit` is the bit's value, not its position.
HWY_INLINE auto hasBit(Ints value, std::int32_t bit) {
    return hn::RebindMask(FloatTag(), hn::TestBit(value, splatInt(bit)));
}

/// Only NaN differs from itself.
HWY_INLINE auto isNotNan(Floats x) { return x == x; }

// CPUs disagree about NaN, signed zeros and overflow in their own minimum, maximum, rounding and conversion. These
// replacements give one answer everywhere. Adding 0 turns -0 into 0.
HWY_INLINE Floats smaller(Floats a, Floats b) { return hn::IfThenElse(a < b, a, b); }
HWY_INLINE Floats larger(Floats a, Floats b) { return hn::IfThenElse(a > b, a, b); }
HWY_INLINE Floats clamped(Floats x, float low, float high) { return smaller(larger(x, splat(low)), splat(high)); }
HWY_INLINE Floats floored(Floats x) { return hn::Floor(x) + splat(0); }
HWY_INLINE Floats truncated(Floats x) { return hn::Trunc(x) + splat(0); }

/// Rounds toward zero and saturates. NaN becomes 0.
HWY_INLINE Ints toInts(Floats x) {
    // These are the least and the greatest floats that fit into an int.
    constexpr float lowest = -2147483648.0F;
    constexpr float highest = 2147483520.0F;

    const Floats number = hn::IfThenElseZero(isNotNan(x), x);
    const Ints converted = hn::ConvertTo(IntTag(), clamped(number, lowest, highest));
    const auto overflows = hn::RebindMask(IntTag(), x > splat(highest));
    return hn::IfThenElse(overflows, splatInt(INT32_MAX), converted);
}

/// Dividing by 0 gives 0.
HWY_INLINE Floats quotient(Floats a, Floats b) { return hn::IfThenZeroElse(b == splat(0), a / b); }
/// The root of a negative number is 0.
HWY_INLINE Floats squareRoot(Floats x) { return hn::Sqrt(hn::IfThenZeroElse(x <= splat(0), x)); }

// Horner's rule takes in one coefficient at a time. It recurses so that it is always unrolled.
HWY_INLINE Floats hornerSum(Floats /*x*/, Floats sum) { return sum; }
template <class... Rest>
HWY_INLINE Floats hornerSum(Floats x, Floats sum, float coefficient, Rest... rest) {
    return hornerSum(x, sum * x + splat(coefficient), rest...);
}

/// Evaluates a polynomial whose coefficients are given from the highest power down.
template <class... Rest>
HWY_INLINE Floats polynomial(Floats x, float first, Rest... rest) {
    return hornerSum(x, splat(first), rest...);
}

/// Returns the sine of `remainder` radians plus whole quarter turns. The remainder must be within an eighth of a turn.
HWY_INLINE Floats sineFromQuarters(Floats remainder, Ints quarters) {
    const Floats square = remainder * remainder;
    const Floats sineSeries = polynomial(square, -1.9515295891e-4F, 8.3321608736e-3F, -1.6666654611e-1F);
    const Floats sine = remainder + remainder * square * sineSeries;
    const Floats cosine =
        polynomial(square, 2.443315711809948e-5F, -1.388731625493765e-3F, 4.166664568298827e-2F, -0.5F, 1.0F);

    // A quarter turn makes the sine a cosine, and a half turn negates it.
    const Floats value = hn::IfThenElse(hasBit(quarters, 1), cosine, sine);
    return hn::IfThenElse(hasBit(quarters, 2), splat(0) - value, value);
}

/// Returns the sine of `x` radians plus `extraQuarters` quarter turns.
HWY_INLINE Floats shiftedSine(Floats x, std::int32_t extraQuarters) {
    constexpr float quartersPerRadian = 2 / std::numbers::pi_v<float>;
    const Floats quarters = floored(x * splat(quartersPerRadian) + splat(0.5F));

    // The four constants add up to a quarter turn. Their products with the count are exact up to about 50,000 radians.
    Floats remainder = x - quarters * splat(1.5703125F);
    remainder = remainder - quarters * splat(4.8351287841796875e-4F);
    remainder = remainder - quarters * splat(3.13855707645416259765625e-7F);
    remainder = remainder - quarters * splat(6.077100628276710381e-11F);

    // A huge angle leaves a remainder that is too large for the series.
    remainder = hn::IfThenElse(hn::Abs(remainder) > splat(1), splat(0), remainder);
    return sineFromQuarters(remainder, toInts(quarters) + splatInt(extraQuarters));
}

HWY_INLINE Floats sine(Floats x) { return shiftedSine(x, 0); }
HWY_INLINE Floats cosine(Floats x) { return shiftedSine(x, 1); }

/// Returns the arc tangent of a ratio from 0 to 1.
HWY_INLINE Floats arcTangentInFirstOctant(Floats ratio) {
    constexpr float pi = std::numbers::pi_v<float>;
    constexpr float tangentOfPiOverEight = 0.41421356F;

    // The series is good up to pi / 8, so larger angles are measured from pi / 4.
    const auto isLarge = ratio > splat(tangentOfPiOverEight);
    const Floats tangent = hn::IfThenElse(isLarge, (ratio - splat(1)) / (ratio + splat(1)), ratio);

    const Floats square = tangent * tangent;
    const Floats series =
        polynomial(square, 8.05374449538e-2F, -1.38776856032e-1F, 1.99777106478e-1F, -3.33329491539e-1F);
    const Floats angle = tangent + tangent * square * series;
    return hn::IfThenElse(isLarge, angle + splat(pi / 4), angle);
}

HWY_INLINE Floats arcTangent(Floats y, Floats x) {
    constexpr float pi = std::numbers::pi_v<float>;
    const Floats width = hn::Abs(x);
    const Floats height = hn::Abs(y);
    Floats angle = arcTangentInFirstOctant(quotient(smaller(width, height), larger(width, height)));

    // Three reflections carry the angle into the octant of (x, y).
    angle = hn::IfThenElse(height > width, splat(pi / 2) - angle, angle);
    angle = hn::IfThenElse(x < splat(0), splat(pi) - angle, angle);
    return hn::IfThenElse(y < splat(0), splat(0) - angle, angle);
}

// These two add up to ln 2. The first has so few digits that its products with an exponent are exact.
constexpr float logTwoHigh = 0.693359375F;
constexpr float logTwoLow = -2.12194440e-4F;

constexpr int floatMantissaBits = 23;
constexpr std::int32_t floatExponentBias = 127;

HWY_INLINE Floats twoToThe(Ints exponent) {
    return asFloats(hn::ShiftLeft<floatMantissaBits>(exponent + splatInt(floatExponentBias)));
}

HWY_INLINE Floats exponential(Floats x) {
    // Beyond these bounds the result is 0 or infinite anyway.
    const Floats bounded = clamped(x, -110, 90);

    // e^x is 2^doublings times e^remainder.
    const Floats doublings = floored(bounded * splat(std::numbers::log2e_v<float>) + splat(0.5F));
    const Floats remainder = bounded - doublings * splat(logTwoHigh) - doublings * splat(logTwoLow);
    const Floats series = polynomial(remainder, 1.9875691500e-4F, 1.3981999507e-3F, 8.3334519073e-3F, 4.1665795894e-2F,
                                     1.6666665459e-1F, 0.5F);
    const Floats ofRemainder = series * remainder * remainder + remainder + splat(1);

    // The power of two is applied in two halves, because the whole of it may not fit into a float.
    const Ints exponent = hn::ConvertTo(IntTag(), doublings);
    const Ints halfExponent = hn::ShiftRight<1>(exponent);
    const Floats result = ofRemainder * twoToThe(halfExponent) * twoToThe(exponent - halfExponent);
    return hn::IfThenElse(isNotNan(x), result, x);
}

/// The logarithm of 0 or of a negative number is 0.
HWY_INLINE Floats logarithm(Floats x) {
    constexpr float smallestNormal = 0x1p-126F;
    constexpr float largestFinite = 0x1.fffffep127F;
    constexpr std::uint32_t bitsOfRootOfHalf = 0x3F3504F3;

    // A subnormal number is first multiplied by 2^24, which makes it normal.
    const auto isSubnormal = x < splat(smallestNormal);
    const Words bits = asWords(hn::IfThenElse(isSubnormal, x * splat(0x1p24F), x));

    // x is 2^doublings times a mantissa between the square roots of 1/2 and 2.
    const Ints exponent = hn::ShiftRight<floatMantissaBits>(asInts(bits - splatWord(bitsOfRootOfHalf)));
    const Floats mantissa = asFloats(bits - hn::ShiftLeft<floatMantissaBits>(asWords(exponent)));
    const Floats doublings = toFloats(exponent) - hn::IfThenElseZero(isSubnormal, splat(24));

    const Floats offset = mantissa - splat(1);
    const Floats square = offset * offset;
    const Floats series =
        polynomial(offset, 7.0376836292e-2F, -1.1514610310e-1F, 1.1676998740e-1F, -1.2420140846e-1F, 1.4249322787e-1F,
                   -1.6668057665e-1F, 2.0000714765e-1F, -2.4999993993e-1F, 3.3333331174e-1F);
    const Floats smallTerms = series * offset * square + doublings * splat(logTwoLow) - square * splat(0.5F);
    const Floats ofFinite = offset + smallTerms + doublings * splat(logTwoHigh);

    // Infinity and NaN are their own logarithms.
    const Floats result = hn::IfThenElse(x <= splat(largestFinite), ofFinite, x);
    return hn::IfThenZeroElse(x <= splat(0), result);
}

constexpr std::int32_t smallExponentLimit = 128;

/// Raises `x` to a power below `smallExponentLimit` by repeated squaring.
HWY_INLINE Floats smallWholePower(Floats x, Ints exponent) {
    Floats product = splat(1);
    Floats factor = x;
    for (std::int32_t bit = 1; bit < smallExponentLimit; bit *= 2) {
        product = hn::IfThenElse(hasBit(exponent, bit), product * factor, product);
        factor = factor * factor;
    }
    return product;
}

/// A fractional power of a negative number is 0.
HWY_INLINE Floats power(Floats x, Floats y) {
    const auto isWhole = floored(y) == y;
    const Ints wholeExponent = toInts(hn::Abs(y));

    // Small whole powers are multiplied out, so that pow(10, 2) is exactly 100.
    const Floats product = smallWholePower(x, wholeExponent);
    const Floats byMultiplying = hn::IfThenElse(y < splat(0), quotient(splat(1), product), product);

    // Other powers go through the logarithm, which loses the sign of x.
    const Floats magnitude = hn::IfThenZeroElse(x == splat(0), exponential(y * logarithm(hn::Abs(x))));
    const Floats negatedIfOdd = hn::IfThenElse(hasBit(wholeExponent, 1), splat(0) - magnitude, magnitude);
    const Floats ofNegativeBase = hn::IfThenElseZero(isWhole, negatedIfOdd);
    const Floats byLogarithm = hn::IfThenElse(x < splat(0), ofNegativeBase, magnitude);

    const auto isSmall = hn::Abs(y) < splat(float{smallExponentLimit});
    return hn::IfThenElse(hn::And(isWhole, isSmall), byMultiplying, byLogarithm);
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
