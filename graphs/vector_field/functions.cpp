#include "vector_field/functions.h"

namespace kiln::graphs {
namespace {

using Float4Arguments = std::span<const Float4>;

/// Equal constants share a register, so comparing registers is enough.
bool isConstantReal(Real value, float number) { return value.reg == value.constant(number).reg; }

/// Literal vectors are mostly zeros and ones, for which no instruction is needed.
Real applyUnlessTrivial(Op op, Real left, Real right) {
    if (op == Op::Multiply) {
        if (isConstantReal(left, 0) || isConstantReal(right, 1)) {
            return left;
        }
        if (isConstantReal(right, 0) || isConstantReal(left, 1)) {
            return right;
        }
    }
    if (op == Op::Add && isConstantReal(left, 0)) {
        return right;
    }
    if ((op == Op::Add || op == Op::Subtract) && isConstantReal(right, 0)) {
        return left;
    }
    return left.apply(op, right);
}

Real dotOfFloat4(const Float4& a, const Float4& b) {
    const Float4 products = applyToEach(Op::Multiply, a, b);
    Real sum = a[0].constant(0);
    for (const Real product : products) {
        sum = applyUnlessTrivial(Op::Add, sum, product);
    }
    return sum;
}

Float4 lowerFloat4Dot(Float4Arguments arguments) { return filledFloat4(dotOfFloat4(arguments[0], arguments[1])); }

/// Turns (x, y, z, w) into (y, z, x, 0).
Float4 cycledAxes(const Float4& vector) { return {vector[1], vector[2], vector[0], vector[0].constant(0)}; }

Float4 lowerFloat4Cross(Float4Arguments arguments) {
    const Float4 leftYzx = cycledAxes(arguments[0]);
    const Float4 rightYzx = cycledAxes(arguments[1]);
    const Float4 leftZxy = cycledAxes(leftYzx);
    const Float4 rightZxy = cycledAxes(rightYzx);
    return applyToEach(Op::Subtract, applyToEach(Op::Multiply, leftYzx, rightZxy),
                       applyToEach(Op::Multiply, leftZxy, rightYzx));
}

Float4 lowerFloat4Select(Float4Arguments arguments) {
    const Float4& condition = arguments[0];
    const Real zero = condition[0].constant(0);
    Float4 result = arguments[1];
    for (std::size_t component = 0; component < result.size(); ++component) {
        result[component] = whereLess(zero, condition[component], result[component], zero);
    }
    return result;
}

Float4 lowerFloat4Normalize(Float4Arguments arguments) {
    const Float4& vector = arguments[0];
    const Real one = vector[0].constant(1);
    const Real length = dotOfFloat4(vector, vector).apply(Op::Sqrt);
    const Real scale = one.apply(Op::Ratio, length);
    return applyToEach(Op::Multiply, vector, filledFloat4(scale));
}

Float4 lowerFloat4Sine(Float4Arguments arguments) {
    Float4 result = arguments[0];
    for (Real& component : result) {
        // The kernel's sine is finite for any input. Adding x - x makes the result NaN where x is not finite.
        const Real zeroOrNan = component.apply(Op::Subtract, component);
        component = component.apply(Op::Sin) + zeroOrNan;
    }
    return result;
}

/// Each argument gives the component at its own position.
Float4 lowerFloat4Constructor(Float4Arguments arguments) {
    return {arguments[0][0], arguments[1][1], arguments[2][2], arguments[3][3]};
}

constexpr auto float4FunctionTable = std::to_array<Float4Function>({
    {"dot", 2, lowerFloat4Dot},
    {"cross", 2, lowerFloat4Cross},
    {"select_gt_0", 2, lowerFloat4Select},
    {"normalize", 1, lowerFloat4Normalize},
    {"sin", 1, lowerFloat4Sine},
    {"float4", 4, lowerFloat4Constructor},
});

}  // namespace

const Float4Function* findFloat4Function(std::string_view name) {
    for (const Float4Function& function : float4FunctionTable) {
        if (function.name == name) {
            return &function;
        }
    }
    return nullptr;
}

Float4 filledFloat4(Real value) { return {value, value, value, value}; }

Float4 applyToEach(Op op, const Float4& left, const Float4& right) {
    Float4 result{};
    for (std::size_t component = 0; component < result.size(); ++component) {
        result[component] = applyUnlessTrivial(op, left[component], right[component]);
    }
    return result;
}

}  // namespace kiln::graphs
