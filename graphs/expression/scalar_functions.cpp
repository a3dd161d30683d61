// Built-in functions of numbers. Given vectors, they work on each component.
#include <algorithm>
#include <array>
#include <numbers>

#include "expression/functions.h"
#include "expression/operators.h"

namespace kiln::graphs {
namespace {

/// Formulas for one component. `lowerEach` turns one into a function of scalars and vectors.
namespace formulas {

Real absolute(Real x) { return x.magnitude(); }

Real sign(Real x) {
    const Real zero = x.constant(0);
    const Real unlessPositive = whereLess(x, zero, x.constant(-1), zero);
    return whereLess(zero, x, x.constant(1), unlessPositive);
}

Real smaller(Real a, Real b) { return a.apply(Op::Min, b); }

Real larger(Real a, Real b) { return a.apply(Op::Max, b); }

Real roundDown(Real x) { return x.apply(Op::Floor); }

/// The result is subtracted from 0 instead of negated, so that it is never -0.
Real roundUp(Real x) { return 0 - roundDown(-x); }

Real roundTowardZero(Real x) { return x.apply(Op::Truncate); }

Real roundToNearest(Real x) {
    // With a full half, the sum for the float just below 0.5 would itself round up to 1.
    constexpr float justUnderHalf = 0.49999997F;
    const Real signOfX = x.masked(Op::And, Real::signBit);
    const Real signedHalf = signOfX.apply(Op::Or, x.constant(justUnderHalf));
    return roundTowardZero(x + signedHalf);
}

Real fraction(Real x) {
    constexpr float justUnderOne = 0.99999994F;
    const Real aboveFloor = x - roundDown(x);
    return smaller(aboveFloor, x.constant(justUnderOne));
}

Real flooredQuotient(Real a, Real b) { return roundDown(a / b); }

Real saturate(Real x) { return x.clamped(0, 1); }

Real mix(Real from, Real to, Real share) { return from * (1 - share) + to * share; }

/// How far `x` lies along the range, held within [0, 1].
Real shareOfRange(Real x, Real start, Real end) { return saturate((x - start) / (end - start)); }

Real step(Real edge, Real x) { return whereLess(x, edge, x.constant(0), x.constant(1)); }

Real smoothstep(Real edge0, Real edge1, Real x) {
    const Real t = shareOfRange(x, edge0, edge1);
    return t * t * (3 - t * 2);
}

Real squareRoot(Real x) { return x.apply(Op::Sqrt); }

Real inverseSquareRoot(Real x) { return x.constant(1) / squareRoot(x); }

Real power(Real x, Real y) { return x.apply(Op::Pow, y); }

Real powerOfE(Real x) { return x.apply(Op::Exp); }

Real powerOfTwo(Real x) { return power(x.constant(2), x); }

Real naturalLog(Real x) { return x.apply(Op::Log); }

/// The estimate is replaced by the nearest whole number where that is right, so that powers of two come out exact.
Real logBase2(Real x) {
    const Real estimate = naturalLog(x) * std::numbers::log2e_v<float>;
    const Real whole = roundToNearest(estimate);
    const Real isPowerOfTwo = powerOfTwo(whole).apply(Op::Equal, x);
    return where(isPowerOfTwo, whole, estimate);
}

Real toRadians(Real degrees) { return degrees * static_cast<float>(std::numbers::pi / 180); }

Real toDegrees(Real radians) { return radians * static_cast<float>(180 / std::numbers::pi); }

Real sine(Real x) { return x.apply(Op::Sin); }

Real cosine(Real x) { return x.apply(Op::Cos); }

Real tangent(Real x) { return sine(x) / cosine(x); }

Real angleOf(Real y, Real x) { return y.apply(Op::Atan2, x); }

/// The other leg of a right triangle whose hypotenuse is 1.
Real otherLeg(Real leg) { return squareRoot((1 - leg) * (leg + 1)); }

Real arcSine(Real x) { return angleOf(x, otherLeg(x)); }

Real arcCosine(Real x) { return angleOf(otherLeg(x), x); }

Real arcTangent(Real x) { return angleOf(x, x.constant(1)); }

Real hyperbolicTangent(Real x) {
    // Beyond this limit the result is -1 or 1 anyway, and the exponential could overflow.
    constexpr float limit = 20;
    const Real exponential = powerOfE(x.clamped(-limit, limit) * 2);
    return 1 - x.constant(2) / (exponential + 1);
}

}  // namespace formulas

template <auto Formula>
Operand lowerEach(const Call& call) {
    return componentwise(*call.tape, call.arguments, Formula);
}

bool takesOnlyInts(const Call& call) {
    const auto isInt = [](const Operand& argument) { return argument.is(Type::Int); };
    return std::all_of(call.arguments.begin(), call.arguments.end(), isInt);
}

Operand lowerInt(const Call& call) { return convertOperand(*call.tape, call.arguments[0], Type::Int); }

Operand lowerFloat(const Call& call) { return convertOperand(*call.tape, call.arguments[0], Type::Float); }

Operand lowerBool(const Call& call) {
    const Operand& value = call.arguments[0];
    if (value.is(Type::Bool)) {
        return value;
    }
    const Operand zero = Operand::scalar(Type::Int, call.tape->integer(0));
    return applyOperator(*call.tape, "!=", value, zero);
}

/// Lowers `min` or `max`. Ints stay ints and are compared with `intComparison`; all else goes through `onFloats`.
Operand lowerExtreme(const Call& call, std::string_view intComparison, Real (*onFloats)(Real, Real)) {
    TapeBuilder& tape = *call.tape;
    const bool areInts = takesOnlyInts(call);
    Operand extreme = call.arguments[0];
    for (const Operand& next : std::span(call.arguments).subspan(1)) {
        if (areInts) {
            const Operand isStillExtreme = applyOperator(tape, intComparison, extreme, next);
            extreme = selectOperand(tape, boolOf(isStillExtreme), extreme, next);
        } else {
            extreme = componentwise(tape, {extreme, next}, onFloats);
        }
    }
    return extreme;
}

Operand lowerMin(const Call& call) { return lowerExtreme(call, "<", formulas::smaller); }

Operand lowerMax(const Call& call) { return lowerExtreme(call, ">", formulas::larger); }

Operand lowerClamp(const Call& call) {
    const Operand& value = call.arguments[0];
    const Operand& low = call.arguments[1];
    const Operand& high = call.arguments[2];
    const Operand atLeastLow = lowerMax({call.tape, {value, low}});
    return lowerMin({call.tape, {atLeastLow, high}});
}

Operand lowerAbs(const Call& call) {
    if (!takesOnlyInts(call)) {
        return lowerEach<formulas::absolute>(call);
    }
    const Operand& value = call.arguments[0];
    const Operand negated = applyPrefix(*call.tape, "-", value);
    return lowerMax({call.tape, {value, negated}});
}

Operand lowerSign(const Call& call) {
    Operand sign = lowerEach<formulas::sign>(call);
    if (takesOnlyInts(call)) {
        return convertOperand(*call.tape, sign, Type::Int);
    }
    return sign;
}

Operand lowerDiv(const Call& call) {
    if (!takesOnlyInts(call)) {
        return lowerEach<formulas::flooredQuotient>(call);
    }
    const Reg quotient = call.tape->emit(Op::IntDivide, {call.integer(0), call.integer(1)});
    return Operand::scalar(Type::Int, quotient);
}

Operand lowerMod(const Call& call) { return applyOperator(*call.tape, "%", call.arguments[0], call.arguments[1]); }

Operand lowerMix(const Call& call) {
    const Operand& from = call.arguments[0];
    const Operand& to = call.arguments[1];
    const Operand& share = call.arguments[2];
    if (share.is(Type::Bool)) {
        return selectOperand(*call.tape, boolOf(share), to, from);
    }
    return lowerEach<formulas::mix>(call);
}

Operand lowerRemap(const Call& call) {
    Reals results;
    for (const Reals& row : componentRows(*call.tape, call.arguments)) {
        const Real share = formulas::shareOfRange(/*x=*/row[0], /*start=*/row[1], /*end=*/row[2]);
        results.push_back(formulas::mix(/*from=*/row[3], /*to=*/row[4], share));
    }
    return Operand::of(results);
}

Operand lowerAtan(const Call& call) {
    if (call.has(1)) {
        return lowerEach<formulas::angleOf>(call);
    }
    return lowerEach<formulas::arcTangent>(call);
}

constexpr auto scalarFunctionTable = std::to_array<Function>({
    {"int", "x", "Cuts toward zero.", lowerInt},
    {"float", "x", "A bool gives 0 or 1.", lowerFloat},
    {"bool", "x", "True unless `x` is 0.", lowerBool},
    {"abs", "x", "The magnitude.", lowerAbs},
    {"sign", "x", "-1, 0 or 1.", lowerSign},
    {"floor", "x", "Rounds down.", lowerEach<formulas::roundDown>},
    {"ceil", "x", "Rounds up.", lowerEach<formulas::roundUp>},
    {"round", "x", "Rounds to the nearest, and halves away from zero.", lowerEach<formulas::roundToNearest>},
    {"trunc", "x", "Rounds toward zero.", lowerEach<formulas::roundTowardZero>},
    {"fract", "x", "`x - floor(x)`, below 1.", lowerEach<formulas::fraction>},
    {"div", "a, b", "The quotient, floored. Ints give an int.", lowerDiv},
    {"mod", "a, b", "`a % b`: the remainder, with the sign of `b`.", lowerMod},
    {"min", "a, b, ...", "The smallest.", lowerMin},
    {"max", "a, b, ...", "The largest.", lowerMax},
    {"clamp", "x, low, high", "Holds `x` within the range.", lowerClamp},
    {"saturate", "x", "Holds `x` within [0, 1].", lowerEach<formulas::saturate>},
    {"mix", "a, b, t", "`a` at 0 and `b` at 1.", lowerMix},
    {"remap", "x, from0, from1, to0, to1", "Carries `x` from one range to another, clamped.", lowerRemap},
    {"step", "edge, x", "0 below the edge, else 1.", lowerEach<formulas::step>},
    {"smoothstep", "edge0, edge1, x", "Eases from 0 to 1 between the edges, which may stand in either order.",
     lowerEach<formulas::smoothstep>},
    {"sqrt", "x", "0 for a negative `x`.", lowerEach<formulas::squareRoot>},
    {"inversesqrt", "x", "`1 / sqrt(x)`.", lowerEach<formulas::inverseSquareRoot>},
    {"pow", "x, y", "A negative `x` needs a whole `y`, else it gives 0.", lowerEach<formulas::power>},
    {"exp", "x", "e to the power `x`.", lowerEach<formulas::powerOfE>},
    {"exp2", "x", "2 to the power `x`.", lowerEach<formulas::powerOfTwo>},
    {"log", "x", "The natural logarithm; 0 unless `x` is positive.", lowerEach<formulas::naturalLog>},
    {"log2", "x", "The logarithm to base 2.", lowerEach<formulas::logBase2>},
    {"radians", "degrees", "Degrees to radians.", lowerEach<formulas::toRadians>},
    {"degrees", "radians", "Radians to degrees.", lowerEach<formulas::toDegrees>},
    {"sin", "radians", "The sine. It loses precision beyond 50,000 radians, as do `cos` and `tan`.",
     lowerEach<formulas::sine>},
    {"cos", "radians", "The cosine.", lowerEach<formulas::cosine>},
    {"tan", "radians", "The tangent.", lowerEach<formulas::tangent>},
    {"asin", "x", "The arc sine; `x` is clamped.", lowerEach<formulas::arcSine>},
    {"acos", "x", "The arc cosine; `x` is clamped.", lowerEach<formulas::arcCosine>},
    {"atan", "y, x?", "The arc tangent; with `x`, the angle of (x, y) in [-pi, pi].", lowerAtan},
    {"atan2", "y, x", "As `atan(y, x)`.", lowerAtan},
    {"tanh", "x", "The hyperbolic tangent.", lowerEach<formulas::hyperbolicTangent>},
});

}  // namespace

std::span<const Function> scalarFunctions() { return scalarFunctionTable; }

}  // namespace kiln::graphs
