#include "ops/field/effects.h"

#include <bit>

#include "math/parallel.h"

namespace kiln {
namespace {

using graphs::Slot;

Column added(Column own, const Column* wind) {
    for (std::size_t axis = 0; wind != nullptr && axis < 3; ++axis) {
        parallelFor(own.size(), [sum = own.editFloats(axis), other = wind->floats(axis)](std::size_t row) {
            sum[row] += other[row];
        });
    }
    return own;
}

graphs::VectorFieldPtr stock(std::initializer_list<const char*> constants, const std::string& body) {
    std::string text;
    for (const char* name : constants) {
        text.append("const float4 ").append(name).append(" = 0;");
    }
    text += "void stock(in vf_in in, out vf_out out) { float4 p = in.position; " + body + " }";
    return graphs::parseVectorField(std::make_shared<const graphs::SourceFile>(graphs::SourceFile{{}, text}));
}

}  // namespace

Blow blowByProgram(graphs::VectorFieldPtr program, std::vector<vec4> constants, float time) {
    return [program = std::move(program), constants = std::move(constants), time](const Column& positions,
                                                                                  const Column* wind) {
        TapeInputs inputs{positions.size(), {}, {}};
        for (const Slot& slot : program->tape.slots) {
            if (slot.kind == Slot::Kind::Attribute) {
                const Column* column = slot.name == "position" ? &positions : wind;
                inputs.slots.push_back(column != nullptr ? SlotValue(column->components.at(slot.component)) : 0U);
                continue;
            }
            const auto constant = static_cast<std::size_t>(
                std::ranges::find(program->constants, slot.name, &graphs::PortSpec::name) - program->constants.begin());
            inputs.slots.emplace_back(std::bit_cast<std::uint32_t>(
                slot.kind == Slot::Kind::Time ? time : constants.at(constant)[static_cast<int>(slot.component)]));
        }
        std::vector<Words> result = runTape(program->tape, program->wind, inputs);
        return Column{Type::Vec3, {std::move(result[0]), std::move(result[1]), std::move(result[2])}};
    };
}

Blow blowByExpression(Code wind) {
    return [own = std::move(wind)](const Column& positions, const Column* before) {
        return added(own.evaluate({positions.size(), {{"position", positions}}}), before);
    };
}

Blow blowByField(FieldPtr field) {
    return [field = std::move(field)](const Column& positions, const Column* wind) {
        return added(field->at(positions), wind);
    };
}

const graphs::VectorFieldPtr& steadyWind() {
    static const auto program = stock({"speed"}, "out.wind = in.wind + float4(0, 0, -1, 0) * speed;");
    return program;
}

const graphs::VectorFieldPtr& swayingWind() {
    static const auto program = stock({"speed", "in_time", "in_space", "phase"}, R"(
        float4 ahead = float4(0, 0, -1, 0);
        out.wind = in.wind + ahead * speed * sin(in_time * time + phase - dot(ahead * in_space, p));)");
    return program;
}

const graphs::VectorFieldPtr& sphericalWind() {
    static const auto program = stock({"speed", "radius"}, R"(
        float4 share = 1 - dot(p, p) / (radius * radius);
        out.wind = in.wind + normalize(p) * (speed * select_gt_0(share, share));)");
    return program;
}

// A Burnham-Hallock vortex: it turns as a solid near its axis, is fastest at its radius, and falls off as 1 / r.
const graphs::VectorFieldPtr& whirlingWind() {
    static const auto program = stock({"speed", "radius", "pull", "lift"}, R"(
        float4 out_from_axis = p * float4(1, 0, 1, 0);
        float4 fade = radius / (radius * radius + dot(out_from_axis, out_from_axis));
        float4 around = cross(float4(0, 2, 0, 0) * speed, p) - 2 * pull * out_from_axis;
        out.wind = in.wind + fade * float4(around, lift * radius, around, 0);)");
    return program;
}

}  // namespace kiln
