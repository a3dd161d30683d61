#include "expr/code.h"

#include <bit>

#include "values/cook_error.h"

namespace kiln {
namespace {

using graphs::Program;
using graphs::Slot;

graphs::AttributeTypes typesOf(const Attributes* elements) {
    graphs::AttributeTypes types;
    if (elements != nullptr) {
        for (const auto& [name, column] : elements->columns) {
            types.types[name] = column.type;
        }
    }
    return types;
}

graphs::AttributeTypes typesOf(const Value& value) {
    const TerrainPtr terrain = value.terrain();
    graphs::AttributeTypes types = typesOf(terrain            ? &terrain->layers
                                           : value.volume()   ? &value.volume()->layers
                                           : value.geometry() ? &SpatialIndex::searchedIn(*value.geometry())
                                                              : nullptr);
    if (terrain) {
        types.types.insert(derivedLayers().begin(), derivedLayers().end());
    }
    types.sampled = graphs::sampledIn(value.contents());
    return types;
}

std::uint32_t frameAt(double time, double fps, double slack) {
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(std::floor(time * fps + slack)));
}

SlotValue frameSlot(const Moment& moment) {
    if (!moment.times) {
        return frameAt(moment.time, moment.fps, 1e-6);
    }
    Words frames(moment.times->size());
    std::ranges::transform(*moment.times, frames.edit(),
                           [&](std::uint32_t time) { return frameAt(std::bit_cast<float>(time), moment.fps, 1e-3); });
    return frames;
}

SlotValue slotValue(const Slot& slot, const Code& code, const Attributes* elements, std::uint32_t index,
                    std::uint32_t count) {
    const Moment& moment = code.moment;
    switch (slot.kind) {
        case Slot::Kind::Attribute: return elements->at(slot.name).components.at(slot.component);
        case Slot::Kind::Input: return code.inputs.at(slot.name).word(slot.component);
        case Slot::Kind::Index: return elements != nullptr ? SlotValue(ElementIndex()) : index;
        case Slot::Kind::Count: return count;
        case Slot::Kind::Time:
            return moment.times ? SlotValue(*moment.times)
                                : std::bit_cast<std::uint32_t>(static_cast<float>(moment.time));
        case Slot::Kind::Dt: return moment.dts ? SlotValue(*moment.dts) : std::bit_cast<std::uint32_t>(moment.dt);
        case Slot::Kind::Frame: return frameSlot(moment);
    }
    return {};
}

/// Every value of the program as a column, by the attribute's name.
Attributes execute(const Code& code, const Attributes* elements, std::uint32_t index, std::uint32_t count) {
    const auto program = code.script->programFor(elements, code.nodes);
    const std::string& port = code.script->argument().port->name;
    try {
        TapeInputs inputs{
            elements != nullptr ? elements->size : 1, {}, code.script->readers.bind(program->tape.reads, code.nodes)};
        for (const Slot& slot : program->tape.slots) {
            inputs.slots.push_back(slotValue(slot, code, elements, index, count));
        }
        Attributes values{inputs.count, {}};
        std::vector<graphs::Reg> results;
        for (const Program::Value& value : program->values) {
            const Column& column = values.columns[value.name] = {value.type.value_or(Type::Float), {}};
            results.insert(results.end(), value.regs.begin(), value.regs.begin() + column.width());
        }
        std::vector<Words> words = code.nodes.empty()
                                       ? runTape(program->tape, results, inputs)
                                       : runTape(withWindsLoaded(program->tape, inputs, code.nodes), results, inputs);
        auto next = words.begin();
        for (auto& [name, column] : values.columns) {
            std::generate_n(column.components.begin(), column.width(), [&] { return std::move(*next++); });
            if (elements != nullptr) {
                expectFinite(column, name.empty() ? port : name);
            }
        }
        return values;
    } catch (CookError& error) {
        error.port = port;
        throw;
    }
}

}  // namespace

std::shared_ptr<const Program> Script::programFor(const Attributes* elements, const NodeValues& nodes) {
    std::vector<graphs::AttributeTypes> types{typesOf(elements)};
    for (const auto& [name, value] : nodes) {
        types.push_back(typesOf(value));
    }
    const std::lock_guard lock(mutex_);
    for (const auto& [known, program] : programs_) {
        if (known == types) {
            return program;
        }
    }
    const graphs::Environment environment{
        definitions_, inputs_, elements != nullptr ? types.data() : nullptr,
        true,         "",      [&](const std::string& node) { return typesOf(nodes.at(node)); }};
    const graphs::PortSpec& port = *argument_->port;
    graphs::Diagnostics diagnostics;
    auto program = std::make_shared<const Program>(
        port.type == graphs::PortType::Code
            ? lowerCode(argument_->code, environment, diagnostics)
            : lowerExpression(argument_->code, port.number, port.fourth(), environment, diagnostics));
    diagnostics.throwIfFailed();
    return programs_.emplace_back(std::move(types), std::move(program)).second;
}

std::set<std::string> Code::attributesRead(const Attributes& elements) const {
    std::set<std::string> names;
    for (const Slot& slot : script ? script->programFor(&elements, nodes)->tape.slots : std::vector<Slot>()) {
        if (slot.kind == Slot::Kind::Attribute) {
            names.insert(slot.name);
        }
    }
    return names;
}

std::set<std::string> Code::run(Attributes& elements) const {
    std::set<std::string> written;
    if (script) {
        Attributes values = execute(*this, &elements, 0, static_cast<std::uint32_t>(elements.size));
        for (auto& [name, column] : values.columns) {
            elements.columns[name] = std::move(column);
            written.insert(name);
        }
    }
    return written;
}

Column Code::evaluate(const Attributes& elements) const {
    if (script) {
        return execute(*this, &elements, 0, static_cast<std::uint32_t>(elements.size)).at("");
    }
    const graphs::Constant value = constant.value_or(graphs::Constant());
    Column column{value.type.value_or(Type::Float), {}};
    for (std::size_t component = 0; component < column.width(); ++component) {
        column.components.at(component) = Words(elements.size, value.word(component));
    }
    return column;
}

graphs::Constant Code::evaluateOnce(std::uint32_t index, std::uint32_t count) const {
    const Column column = execute(*this, nullptr, index, count).at("");
    std::vector<double> numbers;
    numbers.reserve(column.width());
    for (std::size_t component = 0; component < column.width(); ++component) {
        numbers.push_back(isFloating(column.type) ? double{column.floats(component)[0]}
                                                  : static_cast<std::int32_t>(column.components[0][0]));
    }
    return graphs::Constant::of(column.type, numbers);
}

}  // namespace kiln
