// Hashes and noise: pure functions of their arguments' values.
#include <fmt/core.h>

#include "expression/functions.h"

namespace kiln::graphs {
namespace {

Reg hashOf(TapeBuilder& tape, std::span<const Operand> operands) {
    Reg state = tape.integer(0);
    for (const Operand& operand : operands) {
        if (operand.is(Type::Int) || operand.is(Type::Bool)) {
            state = tape.emit(Op::Hash, {state, operand.regs[0]});
            continue;
        }
        for (const Real component : floatsOf(tape, operand)) {
            state = tape.emit(Op::Hash, {state, component.apply(Op::Identify).reg});
        }
    }
    return state;
}

Reg seedAt(const Call& call, std::size_t index) {
    const Operand seed =
        index < call.arguments.size() ? call.arguments[index] : Operand::scalar(Type::Int, call.tape->integer(0));
    return hashOf(*call.tape, {&seed, 1});
}

Operand lowerRand(const Call& call) {
    TapeBuilder& tape = *call.tape;
    const Reg high = tape.emit(Op::ShiftRight, {hashOf(tape, call.arguments), tape.integer(8)});
    return Operand::of({Real{&tape, high}.masked(Op::And, 0xFFFFFF).apply(Op::ToFloat) * 0x1p-24F});
}

std::vector<Real> placeOf(const Call& call) {
    std::vector<Real> place = call.floats(0);
    if (place.size() == 4) {
        throw TypeError("noise takes a vec2 or a vec3, not a vec4", "pick components, as in `.xyz`");
    }
    // Off the lattice lines, where gradient noise of one variable would be weak.
    return place.size() == 1 ? std::vector{place[0], place[0](0.37F)} : place;
}

Real gradientNoise(const std::vector<Real>& p, Reg octaves, Reg seed, Octave shape = Octave::Plain) {
    TapeBuilder& tape = *p[0].tape;
    const auto immediate = static_cast<std::uint32_t>(shape);
    return {&tape, p.size() == 2 ? tape.emit(Op::Noise2, {p[0].reg, p[1].reg, octaves, seed}, immediate)
                                 : tape.emit(Op::Noise3, {p[0].reg, p[1].reg, p[2].reg, octaves, seed}, immediate)};
}

Operand lowerNoise(const Call& call) {
    return Operand::of({gradientNoise(placeOf(call), call.tape->integer(1), seedAt(call, 1))});
}

template <Octave Shape>
Operand lowerFractal(const Call& call) {
    return Operand::of({gradientNoise(placeOf(call), intOf(*call.tape, call.arguments[1]), seedAt(call, 2), Shape)});
}

Operand lowerWarp(const Call& call) {
    TapeBuilder& tape = *call.tape;
    const std::vector<Real> place = placeOf(call);
    std::vector<Real> moved = call.floats(0);
    for (std::size_t axis = 0; axis < moved.size(); ++axis) {
        const Reg seed = tape.emit(Op::Hash, {seedAt(call, 2), tape.integer(static_cast<std::int32_t>(axis))});
        moved[axis] = moved[axis] + gradientNoise(place, tape.integer(2), seed) * call.real(1);
    }
    return Operand::of(moved);
}

/// Three unrelated fractals, one for each axis.
Real noiseAlong(const Call& call, const std::vector<Real>& p, std::size_t axis) {
    TapeBuilder& tape = *call.tape;
    const Reg octaves = call.arguments.size() > 1 ? intOf(tape, call.arguments[1]) : tape.integer(1);
    return gradientNoise(p, octaves,
                         tape.emit(Op::Hash, {seedAt(call, 2), tape.integer(static_cast<std::int32_t>(axis))}));
}

Operand lowerTurbulence(const Call& call) {
    const std::vector<Real> p = call.floats(0, 3);
    return Operand::of({noiseAlong(call, p, 0), noiseAlong(call, p, 1), noiseAlong(call, p, 2)});
}

Operand lowerCurl(const Call& call) {
    constexpr float reach = 1.0F / 64;
    const auto slope = [&](std::size_t of, std::size_t along) {
        std::vector<Real> ahead = call.floats(0, 3);
        std::vector<Real> behind = ahead;
        ahead[along] = ahead[along] + reach;
        behind[along] = behind[along] - reach;
        return noiseAlong(call, ahead, of) - noiseAlong(call, behind, of);
    };
    const auto around = [&](std::size_t axis) {
        const Real forward = slope((axis + 2) % 3, (axis + 1) % 3);
        return (forward - slope((axis + 1) % 3, (axis + 2) % 3)) * (0.5F / reach);
    };
    return Operand::of({around(0), around(1), around(2)});
}

Operand lowerTiled(const Call& call) {
    const std::vector<Real> uv = call.floats(0, 2);
    const std::vector<Real> cells = call.floats(1, 2);
    const Reg octaves = call.arguments.size() > 2 ? intOf(*call.tape, call.arguments[2]) : call.tape->integer(1);
    return Operand::scalar(Type::Float, call.tape->emit(Op::Tiled, {uv[0].reg, uv[1].reg, cells[0].reg, cells[1].reg,
                                                                    octaves, seedAt(call, 3)}));
}

Operand cells(TapeBuilder& tape, const std::vector<Real>& p, Real period, Reg seed) {
    const bool flat = p.size() == 2;
    std::vector<Real> results;
    results.reserve(3);
    for (std::uint32_t result = 0; result < 3; ++result) {
        results.push_back(
            {&tape, tape.emit(Op::Cellular, {p[0].reg, p[1].reg, (flat ? period(0) : p[2]).reg, period.reg, seed},
                              result | (flat ? flatCells : 0))});
    }
    return Operand::of(results);
}

Operand lowerCellular(const Call& call) {
    const std::vector<Real> p = placeOf(call);
    return cells(*call.tape, p, p[0](0), seedAt(call, 1));
}

Operand lowerTiledCellular(const Call& call) {
    const std::vector<Real> uv = call.floats(0, 2);
    const Real period = (call.real(1) + 0.5F).apply(Op::Floor).apply(Op::Max, uv[0](1));
    return cells(*call.tape, {uv[0] * period, uv[1] * period}, period, seedAt(call, 2));
}

constexpr auto functions = std::to_array<Function>({
    {"rand", "a, ...", "A hash of the values, in [0, 1). 3 equals 3.0.", lowerRand},
    {"noise", "p, seed?", "Gradient noise in [-1, 1] for a vec2 or vec3, with features about 1 apart.", lowerNoise},
    {"fbm", "p, octaves, seed?",
     "Sums up to 24 octaves of `noise`, from amplitude 1, halving, with the frequency doubling.",
     lowerFractal<Octave::Plain>},
    {"billow", "p, octaves, seed?", "As `fbm` of `abs(noise)`: round lumps with sharp creases between them.",
     lowerFractal<Octave::Billow>},
    {"ridged", "p, octaves, seed?", "As `fbm` of the square of `1 - abs(noise)`: sharp crests.",
     lowerFractal<Octave::Ridged>},
    {"warp", "p, amount, seed?", "`p` pushed about by noise, for any noise to be read at: `fbm(warp(p, 0.5), 5)`.",
     lowerWarp},
    {"turbulence", "p, octaves?, seed?", "A vec3 of three unrelated `fbm`s: a push in no particular direction.",
     lowerTurbulence},
    {"curl", "p, octaves?, seed?", "The curl of `turbulence`: swirls that neither gather nor spread what they carry.",
     lowerCurl},
    {"tiled_noise", "uv, cells, octaves?, seed?",
     "As `fbm`, with a whole number of cells across [0, 1], so that it tiles.", lowerTiled},
    {"cellular", "p, seed?",
     "A vec3: the distances to the nearest two of one random point a cell, and a number in [0, 1) for the nearest.",
     lowerCellular},
    {"tiled_cellular", "uv, cells, seed?",
     "As `cellular`, with a whole number of cells across [0, 1], so that it tiles.", lowerTiledCellular},
});

}  // namespace

std::span<const Function> randomFunctions() { return functions; }

}  // namespace kiln::graphs
