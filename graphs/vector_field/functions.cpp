#include "vector_field/functions.h"

#include <numeric>

namespace kiln::graphs {
namespace {

using Arguments = std::span<const Float4>;

/// Literal vectors are mostly zeros and ones, which need no instruction.
Real folded(Op op, Real left, Real right) {
    const auto is = [](Real value, float number) { return value.reg == value(number).reg; };
    if (op == Op::Multiply && (is(left, 0) || is(right, 1))) {
        return left;
    }
    if (op == Op::Multiply ? is(right, 0) || is(left, 1) : op == Op::Add && is(left, 0)) {
        return right;
    }
    return (op == Op::Add || op == Op::Subtract) && is(right, 0) ? left : left.apply(op, right);
}

Real dot(const Float4& a, const Float4& b) {
    const Float4 products = applyToEach(Op::Multiply, a, b);
    return std::accumulate(products.begin(), products.end(), a[0](0),
                           [](Real sum, Real product) { return folded(Op::Add, sum, product); });
}

Float4 cross(Arguments arguments) {
    const auto turned = [](const Float4& a) { return Float4{a[1], a[2], a[0], a[0](0)}; };
    const Float4 a = turned(arguments[0]);
    const Float4 b = turned(arguments[1]);
    return applyToEach(Op::Subtract, applyToEach(Op::Multiply, a, turned(b)), applyToEach(Op::Multiply, turned(a), b));
}

Float4 selectAboveZero(Arguments arguments) {
    const Real zero = arguments[0][0](0);
    const auto at = [&](std::size_t index) { return whereLess(zero, arguments[0][index], arguments[1][index], zero); };
    return {at(0), at(1), at(2), at(3)};
}

Float4 normalize(Arguments arguments) {
    const Float4& a = arguments[0];
    return applyToEach(Op::Multiply, a, filled(a[0](1).apply(Op::Ratio, dot(a, a).apply(Op::Sqrt))));
}

Float4 sine(Arguments arguments) {
    const Float4& a = arguments[0];
    // The kernel gives a number for any input, and a - a is what keeps one that is not finite so.
    const auto at = [&](std::size_t index) { return a[index].apply(Op::Sin) + a[index].apply(Op::Subtract, a[index]); };
    return {at(0), at(1), at(2), at(3)};
}

constexpr auto functions = std::to_array<Float4Function>({
    {"dot", 2, [](Arguments a) { return filled(dot(a[0], a[1])); }},
    {"cross", 2, cross},
    {"select_gt_0", 2, selectAboveZero},
    {"normalize", 1, normalize},
    {"sin", 1, sine},
    {"float4", 4, [](Arguments a) { return Float4{a[0][0], a[1][1], a[2][2], a[3][3]}; }},
});

}  // namespace

std::span<const Float4Function> float4Functions() { return functions; }

Float4 applyToEach(Op op, const Float4& left, const Float4& right) {
    const auto at = [&](std::size_t index) { return folded(op, left[index], right[index]); };
    return {at(0), at(1), at(2), at(3)};
}

}  // namespace kiln::graphs
