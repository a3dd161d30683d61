// Functions of numbers. Given vectors, they work on each component.
#include <algorithm>
#include <numbers>

#include "expression/functions.h"

namespace kiln::graphs {
namespace {

constexpr double pi = std::numbers::pi;

bool allInts(const Call& call) {
    return std::ranges::all_of(call.arguments, [](const Operand& argument) { return argument.is(Type::Int); });
}

Real magnitude(Real x) { return x.masked(Op::And, 0x7FFFFFFFU); }
Real clamp(Real x, float low, float high) { return x.apply(Op::Max, x(low)).apply(Op::Min, x(high)); }
Real cosineOf(Real sine) { return ((1 - sine) * (sine + 1)).apply(Op::Sqrt); }

template <Op Unary>
Operand unary(const Call& call) {
    return call.each([](const Real* x) { return x[0].apply(Unary); });
}

template <Op Extreme>
Operand extreme(const Call& call) {
    Operand result = call.arguments[0];
    for (const bool isInt = allInts(call); const Operand& next : std::span(call.arguments).subspan(1)) {
        result =
            isInt ? select(*call.tape, applyOperator(*call.tape, Extreme == Op::Min ? "<" : ">", result, next).regs[0],
                           result, next)
                  : componentwise(*call.tape, {result, next}, [](const Real* x) { return x[0].apply(Extreme, x[1]); });
    }
    return result;
}

Operand lowerClamp(const Call& call) {
    return extreme<Op::Min>(
        {call.tape, {extreme<Op::Max>({call.tape, {call.arguments[0], call.arguments[1]}}), call.arguments[2]}});
}

Operand lowerAbs(const Call& call) {
    return allInts(call)
               ? extreme<Op::Max>({call.tape, {call.arguments[0], applyPrefix(*call.tape, "-", call.arguments[0])}})
               : call.each([](const Real* x) { return magnitude(x[0]); });
}

Operand lowerSign(const Call& call) {
    const Operand sign = call.each([](const Real* x) {
        const Real zero = x[0](0);
        return whereLess(zero, x[0], zero(1), whereLess(x[0], zero, zero(-1), zero));
    });
    return allInts(call) ? convert(*call.tape, sign, Type::Int) : sign;
}

Real roundAway(const Real* x) {
    // Just under a half, so that the sum cannot round up by itself.
    return (x[0] + x[0].masked(Op::And, 0x80000000U).apply(Op::Or, x[0](0.49999997F))).apply(Op::Truncate);
}

Operand lowerDiv(const Call& call) {
    return allInts(call)
               ? Operand::scalar(Type::Int,
                                 call.tape->emit(Op::IntDivide, {call.arguments[0].regs[0], call.arguments[1].regs[0]}))
               : call.each([](const Real* x) { return (x[0] / x[1]).apply(Op::Floor); });
}

Operand lowerAtan(const Call& call) {
    return call.arguments.size() == 1 ? call.each([](const Real* x) { return x[0].apply(Op::Atan2, x[0](1)); })
                                      : call.each([](const Real* x) { return x[0].apply(Op::Atan2, x[1]); });
}

Real logBase2(const Real* x) {
    // Whole powers of two come out exact.
    const Real estimate = x[0].apply(Op::Log) * std::numbers::log2e_v<float>;
    const Real whole = roundAway(&estimate);
    const Real exact = x[0](2).apply(Op::Pow, whole).apply(Op::Equal, x[0]);
    return {x->tape, x->tape->emit(Op::Select, {exact.reg, whole.reg, estimate.reg})};
}

Real smoothstep(const Real* x) {
    const Real t = clamp((x[2] - x[0]) / (x[1] - x[0]), 0, 1);
    return t * t * (3 - t * 2);
}

Operand lowerMix(const Call& call) {
    return call.arguments[2].is(Type::Bool)
               ? select(*call.tape, call.arguments[2].regs[0], call.arguments[1], call.arguments[0])
               : call.each([](const Real* x) { return mix(x[0], x[1], x[2]); });
}

Operand lowerBool(const Call& call) {
    const Operand& value = call.arguments[0];
    return value.is(Type::Bool)
               ? value
               : applyOperator(*call.tape, "!=", value, Operand::scalar(Type::Int, call.tape->integer(0)));
}

template <Real (*Formula)(const Real*)>
Operand each(const Call& call) {
    return call.each(Formula);
}

Real tangent(const Real* x) { return x[0].apply(Op::Sin) / x[0].apply(Op::Cos); }
Real arcSine(const Real* x) { return x[0].apply(Op::Atan2, cosineOf(x[0])); }
Real arcCosine(const Real* x) { return cosineOf(x[0]).apply(Op::Atan2, x[0]); }
Real hyperbolicTangent(const Real* x) { return 1 - x[0](2) / ((clamp(x[0], -20, 20) * 2).apply(Op::Exp) + 1); }
Real radians(const Real* x) { return x[0] * static_cast<float>(pi / 180); }
Real degrees(const Real* x) { return x[0] * static_cast<float>(180 / pi); }
Real power(const Real* x) { return x[0].apply(Op::Pow, x[1]); }
Real powerOfTwo(const Real* x) { return x[0](2).apply(Op::Pow, x[0]); }
Real inverseRoot(const Real* x) { return x[0](1) / x[0].apply(Op::Sqrt); }
Real ceiling(const Real* x) { return 0 - (-x[0]).apply(Op::Floor); }
Real fraction(const Real* x) { return (x[0] - x[0].apply(Op::Floor)).apply(Op::Min, x[0](0.99999994F)); }
Real saturate(const Real* x) { return clamp(x[0], 0, 1); }
Real step(const Real* x) { return whereLess(x[1], x[0], x[0](0), x[0](1)); }
Real remap(const Real* x) { return mix(x[3], x[4], clamp((x[0] - x[1]) / (x[2] - x[1]), 0, 1)); }

constexpr auto functions = std::to_array<Function>({
    {"int", "x", "Cuts toward zero.",
     [](const Call& call) { return convert(*call.tape, call.arguments[0], Type::Int); }},
    {"float", "x", "A bool gives 0 or 1.",
     [](const Call& call) { return convert(*call.tape, call.arguments[0], Type::Float); }},
    {"bool", "x", "True unless `x` is 0.", lowerBool},
    {"abs", "x", "The magnitude.", lowerAbs},
    {"sign", "x", "-1, 0 or 1.", lowerSign},
    {"floor", "x", "Rounds down.", unary<Op::Floor>},
    {"ceil", "x", "Rounds up.", each<ceiling>},
    {"round", "x", "Rounds to the nearest, and halves away from zero.", each<roundAway>},
    {"trunc", "x", "Rounds toward zero.", unary<Op::Truncate>},
    {"fract", "x", "`x - floor(x)`, below 1.", each<fraction>},
    {"div", "a, b", "The quotient, floored. Ints give an int.", lowerDiv},
    {"mod", "a, b", "`a % b`: the remainder, with the sign of `b`.",
     [](const Call& call) { return applyOperator(*call.tape, "%", call.arguments[0], call.arguments[1]); }},
    {"min", "a, b, ...", "The smallest.", extreme<Op::Min>},
    {"max", "a, b, ...", "The largest.", extreme<Op::Max>},
    {"clamp", "x, low, high", "Holds `x` within the range.", lowerClamp},
    {"saturate", "x", "Holds `x` within [0, 1].", each<saturate>},
    {"mix", "a, b, t", "`a` at 0 and `b` at 1.", lowerMix},
    {"remap", "x, from0, from1, to0, to1", "Carries `x` from one range to another, clamped.", each<remap>},
    {"step", "edge, x", "0 below the edge, else 1.", each<step>},
    {"smoothstep", "edge0, edge1, x", "Eases from 0 to 1 between the edges, which may stand in either order.",
     each<smoothstep>},
    {"sqrt", "x", "0 for a negative `x`.", unary<Op::Sqrt>},
    {"inversesqrt", "x", "`1 / sqrt(x)`.", each<inverseRoot>},
    {"pow", "x, y", "A negative `x` needs a whole `y`, else it gives 0.", each<power>},
    {"exp", "x", "e to the power `x`.", unary<Op::Exp>},
    {"exp2", "x", "2 to the power `x`.", each<powerOfTwo>},
    {"log", "x", "The natural logarithm; 0 unless `x` is positive.", unary<Op::Log>},
    {"log2", "x", "The logarithm to base 2.", each<logBase2>},
    {"radians", "degrees", "Degrees to radians.", each<radians>},
    {"degrees", "radians", "Radians to degrees.", each<degrees>},
    {"sin", "radians", "The sine. It loses precision beyond 50,000 radians, as do `cos` and `tan`.", unary<Op::Sin>},
    {"cos", "radians", "The cosine.", unary<Op::Cos>},
    {"tan", "radians", "The tangent.", each<tangent>},
    {"asin", "x", "The arc sine; `x` is clamped.", each<arcSine>},
    {"acos", "x", "The arc cosine; `x` is clamped.", each<arcCosine>},
    {"atan", "y, x?", "The arc tangent; with `x`, the angle of (x, y) in [-pi, pi].", lowerAtan},
    {"atan2", "y, x", "As `atan(y, x)`.", lowerAtan},
    {"tanh", "x", "The hyperbolic tangent.", each<hyperbolicTangent>},
});

}  // namespace

Real mix(Real from, Real to, Real share) { return from * (1 - share) + to * share; }

std::span<const Function> scalarFunctions() { return functions; }

}  // namespace kiln::graphs
