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

Operand gradientNoise(const Call& call, Reg octaves, Reg seed) {
    const std::vector<Real> p = placeOf(call);
    return Operand::scalar(Type::Float,
                           p.size() == 2 ? call.tape->emit(Op::Noise2, {p[0].reg, p[1].reg, octaves, seed})
                                         : call.tape->emit(Op::Noise3, {p[0].reg, p[1].reg, p[2].reg, octaves, seed}));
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
    {"noise", "p, seed?", "Gradient noise in [-1, 1] for a vec2 or vec3, with features about 1 apart.",
     [](const Call& call) { return gradientNoise(call, call.tape->integer(1), seedAt(call, 1)); }},
    {"fbm", "p, octaves, seed?",
     "Sums up to 24 octaves of `noise`, from amplitude 1, halving, with the frequency doubling.",
     [](const Call& call) { return gradientNoise(call, intOf(*call.tape, call.arguments[1]), seedAt(call, 2)); }},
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
