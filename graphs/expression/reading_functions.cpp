// Functions that read the value of another node.
#include <fmt/core.h>

#include "expression/functions.h"

namespace kiln::graphs {
namespace {

const std::string& nodeOf(const Call& call) {
    if (!call.arguments[0].is(Operand::Kind::Node)) {
        throw TypeError(fmt::format("the first argument must be a node, not {}", call.arguments[0].describe()),
                        "name one, as in `@wall`");
    }
    return call.arguments[0].text;
}

Operand lowerNearest(const Call& call) {
    const std::string& node = nodeOf(call);
    const std::vector<Real> p = call.floats(1, 3);
    const Reg element = call.tape->read({NodeRead::Kind::NearestElement, node}, {p[0].reg, p[1].reg, p[2].reg});
    const auto weight = [&](std::size_t corner) {
        return call.tape->read({NodeRead::Kind::NearestWeight, node, "", corner},
                               {element, p[0].reg, p[1].reg, p[2].reg});
    };
    return {Operand::Kind::Nearest, Type::Float, {element, weight(1), weight(2)}, node};
}

Operand lowerSample(const Call& call) {
    const std::string& node = nodeOf(call);
    const Sampled sampled = call.arguments[0].sampled;
    if (sampled == Sampled::Nothing) {
        throw TypeError(
            fmt::format("`sample` reads an image, a terrain, a field or a volume, and `{}` is none of these", node),
            "`nearest` reads geometry");
    }
    if (sampled == Sampled::Unknown) {
        return {};
    }
    if (sampled == Sampled::Field) {
        const std::vector<Real> p = call.floats(1, 3);
        const auto along = [&](std::size_t axis) {
            return Real{call.tape,
                        call.tape->read({NodeRead::Kind::Wind, node, "", axis}, {p[0].reg, p[1].reg, p[2].reg})};
        };
        return Operand::of({along(0), along(1), along(2)});
    }
    if (sampled == Sampled::Volume) {
        const std::vector<Real> p = call.floats(1, 3);
        return {.kind = Operand::Kind::Number,
                .regs = {call.tape->read({NodeRead::Kind::Sample, node}, {p[0].reg, p[1].reg, p[2].reg}), p[0].reg,
                         p[1].reg, p[2].reg},
                .text = node,
                .sampled = sampled};
    }
    if (sampled == Sampled::Terrain) {
        const std::vector<Real> place = call.floats(1, call.arguments[1].is(Type::Vec3) ? 3 : 2);
        const Reg x = place.front().reg;
        const Reg z = place.back().reg;
        return {.kind = Operand::Kind::Number,
                .regs = {call.tape->read({NodeRead::Kind::Sample, node, "height"}, {x, z}), x, z},
                .text = node,
                .sampled = sampled};
    }
    const std::vector<Real> uv = call.floats(1, 2);
    std::vector<Real> channels;
    channels.reserve(4);
    for (std::size_t channel = 0; channel < 4; ++channel) {
        channels.push_back(
            {call.tape, call.tape->read({NodeRead::Kind::Sample, node, "", channel}, {uv[0].reg, uv[1].reg})});
    }
    return Operand::of(channels);
}

constexpr auto functions = std::to_array<Function>({
    {"bounds", "@node", "The box around a node's geometry: take its `.min`, `.max`, `.size` or `.center`.",
     [](const Call& call) { return Operand{Operand::Kind::Bounds, Type::Float, {}, nodeOf(call)}; }},
    {"nearest", "@node, p",
     "The nearest place on a mesh or path, or the nearest point: take any attribute there, as in `.position`.",
     lowerNearest},
    {"sample", "@node, p",
     "A field's wind, a level set's distance or a volume's density at a position. Or an image's colour at a UV; the "
     "image repeats. Or a terrain's height under a "
     "position or a vec2 of x and z; take "
     "any other layer as in `.flow`.",
     lowerSample},
});

}  // namespace

std::span<const Function> readingFunctions() { return functions; }

}  // namespace kiln::graphs
