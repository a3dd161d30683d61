#include "vector_field/functions.h"

namespace kiln::graphs {
namespace {

using Arguments = std::span<const Float4>;

Real dot(const Float4& a, const Float4& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]; }

Float4 cross(Arguments arguments) {
    const Float4& a = arguments[0];
    const Float4& b = arguments[1];
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0], a[0](0)};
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
    return {left[0].apply(op, right[0]), left[1].apply(op, right[1]), left[2].apply(op, right[2]),
            left[3].apply(op, right[3])};
}

}  // namespace kiln::graphs
