// Functions of whole vectors, rotations and lists.
#include <fmt/core.h>

#include <algorithm>

#include "expression/functions.h"

namespace kiln::graphs {
namespace {

using Reals = std::vector<Real>;

Real dot(const Reals& a, const Reals& b) {
    Real sum = a[0] * b[0];
    for (std::size_t at = 1; at < a.size(); ++at) {
        sum = sum + a[at] * b[at];
    }
    return sum;
}

Real length(const Reals& a) { return dot(a, a).apply(Op::Sqrt); }

Reals cross(const Reals& a, const Reals& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

Reals normalize(Reals a) {
    const Real size = length(a);
    std::ranges::transform(a, a.begin(), [&](Real component) { return component / size; });
    return a;
}

Reals product(const Reals& a, const Reals& b) {
    const Reals turn = cross(a, b);
    return {a[3] * b[0] + b[3] * a[0] + turn[0], a[3] * b[1] + b[3] * a[1] + turn[1],
            a[3] * b[2] + b[3] * a[2] + turn[2], a[3] * b[3] - (a[0] * b[0] + a[1] * b[1] + a[2] * b[2])};
}

Reals aboutAxis(const Reals& axis, Real angle) {
    const Real sine = (angle * 0.5F).apply(Op::Sin);
    return {axis[0] * sine, axis[1] * sine, axis[2] * sine, (angle * 0.5F).apply(Op::Cos)};
}

template <std::size_t Width>
Operand construct(const Call& call) {
    Reals components;
    for (const Operand& argument : call.arguments) {
        const Reals own =
            floatsOf(*call.tape, argument.is(Type::Bool) ? convert(*call.tape, argument, Type::Float) : argument);
        components.insert(components.end(), own.begin(), own.end());
    }
    if (call.arguments.size() == 1 && (components.size() == 1 || components.size() > Width)) {
        components.resize(Width, Real(components.front()));
    }
    if (components.size() != Width) {
        throw TypeError(fmt::format("`vec{0}` needs {0} components, not {1}", Width, components.size()));
    }
    return Operand::of(components);
}

Operand lowerDot(const Call& call) {
    const Reals products = floatsOf(*call.tape, applyOperator(*call.tape, "*", call.arguments[0], call.arguments[1]));
    Real sum = products[0];
    for (const Real term : std::span(products).subspan(1)) {
        sum = sum + term;
    }
    return Operand::of({sum});
}

Operand lowerDistance(const Call& call) {
    return Operand::of(
        {length(floatsOf(*call.tape, applyOperator(*call.tape, "-", call.arguments[0], call.arguments[1])))});
}

Operand lowerReflect(const Call& call) {
    return componentwise(*call.tape, {call.arguments[0], call.arguments[1], lowerDot(call)},
                         [](const Real* x) { return x[0] - x[1] * (x[2] * 2); });
}

Operand lowerEuler(const Call& call) {
    Reals sines;
    Reals cosines;
    for (const Real angle : call.floats(0, 3)) {
        sines.push_back((angle * 0.5F).apply(Op::Sin));
        cosines.push_back((angle * 0.5F).apply(Op::Cos));
    }
    const Real sx = sines[0], sy = sines[1], sz = sines[2];
    const Real cx = cosines[0], cy = cosines[1], cz = cosines[2];
    return Operand::of({sx * cy * cz - cx * sy * sz, cx * sy * cz + sx * cy * sz, cx * cy * sz - sx * sy * cz,
                        cx * cy * cz + sx * sy * sz});
}

Operand lowerRotate(const Call& call) {
    const Reals turn = call.floats(0, 4);
    if (call.arguments[1].is(Type::Vec4)) {
        return Operand::of(product(turn, call.floats(1)));
    }
    Reals vector = call.floats(1, 3);
    const Reals once = cross(turn, vector);
    const Reals twice = cross(turn, once);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        vector[axis] = vector[axis] + (once[axis] * turn[3] + twice[axis]) * 2;
    }
    return Operand::of(vector);
}

Operand lowerAlign(const Call& call) {
    const Reals from = normalize(call.floats(0, 3));
    const Reals to = normalize(call.floats(1, 3));
    const Real zero = from[0](0);
    Reals turn = cross(from, to);
    turn.push_back(dot(from, to) + 1);
    // Opposite directions: half a turn about any axis at a right angle.
    const Real alongX = from[0] * from[0];
    const Reals half{whereLess(alongX, zero(0.5F), zero, -from[2]), whereLess(alongX, zero(0.5F), from[2], zero),
                     whereLess(alongX, zero(0.5F), -from[1], from[0]), zero};
    const Real agreement = turn[3];
    std::ranges::transform(half, turn, turn.begin(),
                           [&](Real flipped, Real usual) { return whereLess(agreement, zero(1e-6F), flipped, usual); });
    return Operand::of(normalize(turn));
}

Operand lowerAim(const Call& call) {
    const Reals toward = call.floats(0, 3);
    const Real zero = toward[0](0);
    const Real yaw = (0 - toward[0]).apply(Op::Atan2, 0 - toward[2]);
    const Real pitch = toward[1].apply(Op::Atan2, length({toward[0], toward[2]}));
    return Operand::of(product(aboutAxis({zero, zero(1), zero}, yaw), aboutAxis({zero(1), zero, zero}, pitch)));
}

std::int32_t itemCount(const Call& call) {
    if (!call.arguments[0].is(Operand::Kind::List)) {
        throw TypeError(fmt::format("expected a list such as `[1, 2, 3]`, not {}", call.arguments[0].describe()));
    }
    return static_cast<std::int32_t>(call.arguments[0].items->size());
}

Operand lowerRamp(const Call& call) {
    TapeBuilder& tape = *call.tape;
    const auto last = static_cast<float>(itemCount(call) - 1);
    const Real t = call.real(1);
    const Real place = t.apply(Op::Max, t(0)).apply(Op::Min, t(1)) * last;
    const Real below = place.apply(Op::Floor);
    return componentwise(
        tape,
        {pick(tape, call.arguments[0], below.apply(Op::ToInt).reg),
         pick(tape, call.arguments[0], (below + 1).apply(Op::ToInt).reg), Operand::of({place - below})},
        [](const Real* x) { return x[0] + (x[1] - x[0]) * x[2]; });
}

constexpr auto functions = std::to_array<Function>({
    {"vec2", "x, y?", "A vector of scalars and shorter vectors; one scalar fills it.", construct<2>},
    {"vec3", "x, y?, z?", "As `vec2`.", construct<3>},
    {"vec4", "x, y?, z?, w?", "As `vec2`.", construct<4>},
    {"dot", "a, b", "The dot product.", lowerDot},
    {"cross", "a, b", "The cross product of two vec3.",
     [](const Call& call) { return Operand::of(cross(call.floats(0, 3), call.floats(1, 3))); }},
    {"length", "v", "The length.", [](const Call& call) { return Operand::of({length(call.floats(0))}); }},
    {"distance", "a, b", "`length(a - b)`.", lowerDistance},
    {"normalize", "v", "Scales to length 1; zero stays zero.",
     [](const Call& call) { return Operand::of(normalize(call.floats(0))); }},
    {"reflect", "v, normal", "Mirrors `v` in the plane with that unit normal.", lowerReflect},
    {"euler", "radians", "The rotation about X, then Y, then Z.", lowerEuler},
    {"axis_angle", "axis, radians", "The rotation about an axis.",
     [](const Call& call) { return Operand::of(aboutAxis(normalize(call.floats(0, 3)), call.real(1))); }},
    {"align", "from, to", "The shortest rotation that takes one direction to another.", lowerAlign},
    {"aim", "direction", "The rotation that points -Z along a direction, with no roll.", lowerAim},
    {"rotate", "rotation, v", "Turns a vec3; given a second rotation, the two in one, `v` first.", lowerRotate},
    {"len", "list", "How many items a list has.",
     [](const Call& call) { return Operand::scalar(Type::Int, call.tape->integer(itemCount(call))); }},
    {"ramp", "list, t", "Blends through numbers, vectors or colours spaced evenly over [0, 1].", lowerRamp},
});

}  // namespace

std::span<const Function> vectorFunctions() { return functions; }

}  // namespace kiln::graphs
