#include <fmt/core.h>

#include <numbers>

#include "nodes/node.h"
#include "ops/field/effects.h"

namespace kiln {
namespace {

using graphs::PortSpec;
using graphs::PortType;

std::vector<PortSpec> effectPorts(std::vector<PortSpec> own) {
    own.insert(
        own.end(),
        {port::value("in", holds::field, "The field that it adds to.").optional(),
         port::real("start", "When it begins to blow.").byDefault(0).within(-1e6, 1e6).in("seconds").fixed(),
         port::real("duration", "How long it blows; without it, to the end.")
             .optional()
             .atLeast(0)
             .in("seconds")
             .fixed(),
         port::vec3("min",
                    "The low corner of its box, before `rotate` and `translate`. Outside the box it adds nothing.")
             .optional()
             .in("metres"),
         port::vec3("max", "The high corner.").optional().in("metres"),
         port::vec3("rotate", "Turns it about X, then Y, then Z.").byDefault(0).in("degrees"),
         port::vec3("translate", "Moves it.").byDefault(0).in("metres")});
    return own;
}

bool isTimed(const Ports& ports) {
    const auto& effect = ports.values.front().effect;
    return !ports["start"].constant || ports.real("start") != 0 || ports.has("duration") ||
           (effect && effect->readsTime);
}

float sinceStart(const Ports& ports) { return static_cast<float>(ports.time - ports.decimal("start")); }

bool plays(const Ports& ports) {
    constexpr double slack = 1e-7;
    const double since = ports.time - ports.decimal("start") + slack;
    return (since >= 0 || !isTimed(ports)) && (!ports.has("duration") || since < ports.decimal("duration"));
}

Box checkedBox(vec3 low, vec3 high) {
    for (int axis = 0; axis < 3; ++axis) {
        if (low[axis] > high[axis]) {
            throw CookError(fmt::format("`min` is above `max` along {}: {} and {}", "XYZ"[axis], low[axis], high[axis]),
                            "swap them", "min");
        }
    }
    return {low, high};
}

Field withEffect(const Ports& ports, const Blow& blow, std::optional<Box> box = {}) {
    if (ports.has("min") || ports.has("max")) {
        constexpr float endless = 1e30F;
        box = checkedBox(ports.has("min") ? ports.vector<3>("min") : vec3(-endless),
                         ports.has("max") ? ports.vector<3>("max") : vec3(endless));
    }
    Field field = ports.has("in") ? *ports["in"].values[0].field() : Field();
    field.effects.push_back(std::make_shared<const FieldEffect>(
        FieldEffect{plays(ports) ? blow : nullptr,
                    box,
                    {matrixOf(rotationFromDegrees(ports.vector<3>("rotate"))), ports.vector<3>("translate")}}));
    return field;
}

Blow stock(const Ports& ports, const graphs::VectorFieldPtr& program, const std::vector<float>& constants) {
    return blowByProgram(program, {constants.begin(), constants.end()}, sinceStart(ports));
}

PortSpec speed(std::string doc) { return port::real("speed", std::move(doc)).byDefault(1).in("m/s"); }
PortSpec radius(std::string doc) {
    return port::real("radius", std::move(doc)).byDefault(1).within(1e-6, 1e9).in("metres");
}

NodeType effect() {
    return {.spec = {"field.effect", 1,
                     "Wind from a `.vector_field` file. Its `time` counts from `start`. A result that is not finite "
                     "adds nothing.",
                     effectPorts({PortSpec{"file", PortType::Effect, "The program."},
                                  PortSpec{"with", PortType::With,
                                           "Its constants. Three numbers have w = 0, and one number fills all four."}
                                      .optional()}),
                     holds::field},
            .cook = [](const Ports& ports) -> Value {
                std::vector<vec4> constants;
                std::ranges::transform(ports["with"].list, std::back_inserter(constants), Ports::vectorOf);
                return withEffect(ports, blowByProgram(ports["file"].effect, constants, sinceStart(ports)));
            },
            .readsTime = isTimed};
}

NodeType expression() {
    return {.spec = {"field.expression", 1, "Wind from an expression.",
                     effectPorts(
                         {port::expression("wind", Type::Vec3,
                                           "It reads `position`, in the effect's own space, and the graph's `time`.")
                              .in("m/s")}),
                     holds::field},
            .cook = [](const Ports& ports) -> Value { return withEffect(ports, blowByExpression(ports.code("wind"))); },
            .readsTime = isTimed};
}

NodeType direction() {
    return {.spec = {"field.direction", 1, "A steady wind along -Z.", effectPorts({speed("How fast it blows.")}),
                     holds::field},
            .cook = [](const Ports& ports) -> Value {
                return withEffect(ports, stock(ports, steadyWind(), {ports.real("speed")}));
            },
            .readsTime = isTimed};
}

NodeType sine() {
    return {
        .spec = {"field.sine", 1,
                 "A wind that sways along -Z and back: `speed * sin(2 * pi * (frequency * t + z / wavelength) + "
                 "phase)`, with t from `start`.",
                 effectPorts(
                     {speed("At its strongest."), port::real("frequency", "Of the sway.").byDefault(1).in("per second"),
                      port::real("wavelength", "Between gusts, which travel along -Z. With 0 it all sways together.")
                          .byDefault(0)
                          .atLeast(0)
                          .in("metres"),
                      port::real("phase", "Where in the sway it starts.").byDefault(0).in("degrees")}),
                 holds::field},
        .cook = [](const Ports& ports) -> Value {
            constexpr float turn = 2 * std::numbers::pi_v<float>;
            const float wavelength = ports.real("wavelength");
            return withEffect(ports, stock(ports, swayingWind(),
                                           {ports.real("speed"), turn * ports.real("frequency"),
                                            wavelength > 0 ? turn / wavelength : 0, turn * ports.real("phase") / 360}));
        },
        .readsTime = [](const Ports&) { return true; }};
}

NodeType sphere() {
    return {
        .spec = {"field.sphere", 1, "Pushes away from the origin, or pulls toward it, at `speed * (1 - r² / radius²)`.",
                 effectPorts({speed("Near the centre. Below 0 it pulls."), radius("Where it has faded to nothing.")}),
                 holds::field},
        .cook = [](const Ports& ports) -> Value {
            const float reach = ports.real("radius");
            return withEffect(ports, stock(ports, sphericalWind(), {ports.real("speed"), reach}),
                              Box{vec3(-reach), vec3(reach)});
        },
        .readsTime = isTimed};
}

NodeType whirl() {
    return {
        .spec =
            {"field.whirl", 1,
             "A vortex about the Y axis. At r from the axis it turns at `speed * 2 * radius * r / (radius² + r²)`.",
             effectPorts(
                 {speed("At `radius`, counter-clockwise from above."), radius("Where it turns fastest."),
                  port::real("pull", "Toward the axis, at `radius`. It fades as `speed` does.").byDefault(0).in("m/s"),
                  port::real("lift", "Up the axis. It has halved at `radius`.").byDefault(0).in("m/s")}),
             holds::field},
        .cook = [](const Ports& ports) -> Value {
            return withEffect(
                ports, stock(ports, whirlingWind(),
                             {ports.real("speed"), ports.real("radius"), ports.real("pull"), ports.real("lift")}));
        },
        .readsTime = isTimed};
}

NodeType add() {
    return {{"field.add", 1, "The sum of fields.", {port::values("in", holds::field, "The fields.")}, holds::field},
            [](const Ports& ports) -> Value {
                Field sum;
                for (const Value& part : ports["in"].values) {
                    sum.effects.push_back(std::make_shared<const FieldEffect>(
                        FieldEffect{blowByField(part.field()), part.field()->reach(), {}}));
                }
                return sum;
            }};
}

NodeType grid() {
    return {{"field.grid",
             1,
             "Says where a field is sampled when it is baked. Without it there are 17 samples a side, over the "
             "effects' boxes, or over 16 metres about the origin if one has no box.",
             {port::value("in", holds::field, "The field."),
              port::vec3("min", "The first sample.").byDefault(-8).in("metres").fixed(),
              port::vec3("max", "The last sample.").byDefault(8).in("metres").fixed(),
              port::vec3("samples", "Along each axis.").byDefault(17).within(2, 1024).fixed()},
             holds::field},
            [](const Ports& ports) -> Value {
                const Box box = checkedBox(ports.vector<3>("min"), ports.vector<3>("max"));
                if (box.size().x * box.size().y * box.size().z == 0) {
                    throw CookError("the box is flat", "put `max` above `min` along every axis", "max");
                }
                const auto along = [&](std::size_t axis) {
                    return static_cast<std::uint32_t>(ports.count("samples", axis));
                };
                return Field{ports["in"].values[0].field()->effects, Lattice{box, {along(0), along(1), along(2)}}};
            }};
}

}  // namespace

std::vector<NodeType> fieldNodes() {
    return {effect(), expression(), direction(), sine(), sphere(), whirl(), add(), grid()};
}

}  // namespace kiln
