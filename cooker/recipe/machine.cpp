#include "recipe/machine.h"

#include <fmt/core.h>

#include "text/diagnostics.h"
#include "values/cook_error.h"

namespace kiln::recipe {
namespace {

const std::vector<Native>& natives() {
    static const std::vector<Native> all = [] {
        Natives named = geometryNatives();
        named.merge(mathNatives());
        std::vector<Native> ordered;
        std::ranges::transform(builtins(), std::back_inserter(ordered),
                               [&](const Builtin& builtin) { return named.at(builtin.name); });
        return ordered;
    }();
    return all;
}

double convert(double number, Kind from, Kind to) {
    if (isInteger(from) || !isInteger(to)) {
        return narrowed(number, to);
    }
    return std::isnan(number) ? 0
                              : std::clamp(std::trunc(number), to == Kind::U32 ? 0.0 : INT32_MIN,
                                           to == Kind::U32 ? double{UINT32_MAX} : INT32_MAX) +
                                    0.0;
}

}  // namespace

Machine::Machine(const Program& program, std::function<void()> poll)
    : strings(program.strings),
      program_(&program),
      natives_(natives().data()),
      poll_(std::move(poll)),
      slots_(program.globals.size()) {}

Model Machine::run(std::span<const graphs::Constant> inputs) {
    for (; globalsSet_ < program_->globals.size(); ++globalsSet_) {
        execute(program_->globals[globalsSet_]);
    }
    std::vector<Datum> arguments;
    for (const graphs::Constant& input : inputs) {
        const auto place = std::ranges::find(strings, input.text) - strings.begin();
        strings.insert(strings.end(), place == std::ssize(strings) ? 1 : 0, input.text);
        arguments.push_back(
            {{input.type ? input.numbers[0] : static_cast<double>(place), input.numbers[1], input.numbers[2]}});
    }
    Datum result = call(program_->main, arguments, program_->functions[program_->main].body);
    return whole(result);
}

void Machine::fail(const Code& where, const std::string& message, const std::string& suggestion) const {
    constexpr std::size_t shownAtEachEnd = 5;
    std::vector<std::string> lines(suggestion.empty() ? 0 : 1, suggestion);
    for (std::size_t depth = calls_.size(); depth-- > 0;) {
        const graphs::Location& site = calls_[depth].second->location;
        if (depth < shownAtEachEnd || depth + shownAtEachEnd >= calls_.size()) {
            lines.push_back(
                fmt::format("in `{}`{}", calls_[depth].first->name,
                            calls_[depth].second == &calls_[depth].first->body
                                ? ""
                                : fmt::format(", called at {}:{}", site.file->path.generic_string(), site.line())));
        } else if (depth == shownAtEachEnd) {
            lines.push_back(fmt::format("in {} more calls", calls_.size() - 2 * shownAtEachEnd));
        }
    }
    std::string trace;
    std::ranges::for_each(lines, [&](const std::string& line) { trace += (trace.empty() ? "" : "\n  ") + line; });
    throw graphs::InputError(where.location, message, trace);
}

Model& Machine::modelOf(Datum& mesh) { return *(mesh.model ? mesh.model : mesh.model = std::make_shared<Model>()); }

const Model& Machine::whole(Datum& mesh) const {
    const Model& model = modelOf(mesh);
    if (const auto& [index, site] = model.highestIndex; site != nullptr && index >= model.vertexCount()) {
        fail(*site, fmt::format("index {} is out of range: the mesh has {} vertices", index, model.vertexCount()));
    }
    return model;
}

void Machine::checkWork(const Code& where) {
    constexpr std::uint64_t mostWork = 300'000'000;
    if (work > mostWork) {
        fail(where, "the recipe does not end: the limit is 300,000,000 steps", "is this an endless loop?");
    }
    nextCheck_ = work + 1'000'000;
    poll_ ? poll_() : void();
}

Datum Machine::enter(const Function& function, std::size_t first, const Code& site) {
    constexpr int greatestHeight = 3000;
    height_ += function.height;
    if (height_ > greatestHeight) {
        fail(site, fmt::format("calls are nested too deeply: {} of them", calls_.size()),
             "is this an endless recursion?");
    }
    if (++work > nextCheck_) {
        checkWork(site);
    }
    calls_.emplace_back(&function, &site);
    slots_.resize(first + function.slots);
    const std::size_t caller = std::exchange(base_, first);
    execute(function.body);
    base_ = caller;
    slots_.resize(first);
    calls_.pop_back();
    height_ -= function.height;
    return std::exchange(result_, {});
}

Datum Machine::call(std::size_t function, std::span<Datum> arguments, const Code& site) {
    const std::size_t first = slots_.size();
    std::ranges::move(arguments, std::back_inserter(slots_));
    return enter(program_->functions[function], first, site);
}

Machine::Flow Machine::loop(const Code& statement) {
    const bool counts = statement.op == Op::For;
    const auto from = static_cast<std::int64_t>(counts ? scalar(statement.operands[1]) : 0);
    const auto to = static_cast<std::int64_t>(counts ? scalar(statement.operands[2]) : 0);
    for (std::int64_t counter = from; counts ? counter < to : scalar(statement.operands[0]) != 0; ++counter) {
        if (counts) {
            slots_[base_ + statement.operands[0].slot].numbers[0] = static_cast<double>(counter);
        }
        if (++work > nextCheck_) {
            checkWork(statement);
        }
        if (const Flow flow = execute(statement.operands.back()); flow == Flow::Break || flow == Flow::Return) {
            return flow == Flow::Return ? flow : Flow::Next;
        }
    }
    return Flow::Next;
}

void Machine::assign(const Code& statement) {
    const Code& target = statement.operands[0];
    const Code& source = statement.operands[1];
    const Kind kind = target.type.kind;
    const auto op = static_cast<Op>(statement.slot);
    if (target.op == Op::Local && isNumber(kind)) {
        const double value = scalar(source);
        double& variable = slots_[base_ + target.slot].numbers[0];
        variable = op == Op::Constant ? value : arithmetic(op, kind, variable, value, statement);
    } else if (const Datum* through = pointerOf(target); through != nullptr && through->model) {
        const double value = scalar(source);
        through = pointerOf(target);
        float& number = through->model->edit(work).vertices[through->index()].numbers[through->offset() + target.slot];
        number = static_cast<float>(op == Op::Constant ? value : arithmetic(op, kind, number, value, statement));
    } else if (Datum value = evaluate(source); statement.op == Op::Declare) {
        slots_[(target.op == Op::Local ? base_ : 0) + target.slot] = std::move(value);
    } else {
        const Datum pointer = addressOf(target);
        store(pointer, kind,
              op == Op::Constant ? std::move(value)
                                 : combined(op, target, load(pointer, kind), source, value, statement));
    }
}

Machine::Flow Machine::execute(const Code& statement) {
    ++work;
    switch (statement.op) {
        case Op::Block:
            for (const Code& inner : statement.operands) {
                if (const Flow flow = execute(inner); flow != Flow::Next) {
                    return flow;
                }
            }
            return Flow::Next;
        case Op::Declare:
        case Op::Assign: assign(statement); return Flow::Next;
        case Op::If:
            return scalar(statement.operands[0]) != 0 ? execute(statement.operands[1])
                   : statement.operands.size() > 2    ? execute(statement.operands[2])
                                                      : Flow::Next;
        case Op::While:
        case Op::For: return loop(statement);
        case Op::Return:
            result_ = evaluate(statement.operands[0]);
            lastReturn = &statement;
            return Flow::Return;
        case Op::Break: return Flow::Break;
        case Op::Continue: return Flow::Continue;
        default: evaluate(statement); return Flow::Next;
    }
}

inline double Machine::arithmetic(Op op, Kind kind, double a, double b, const Code& where) const {
    if (isInteger(kind) && op >= Op::Multiply) {
        const auto left = static_cast<std::int64_t>(a);
        const auto right = static_cast<std::int64_t>(b);
        if (op != Op::Multiply && right == 0) {
            fail(where, "a whole number is divided by 0");
        }
        return narrowed(
            static_cast<double>(op == Op::Multiply ? static_cast<std::int64_t>(static_cast<std::uint64_t>(left) *
                                                                                   static_cast<std::uint64_t>(right) &
                                                                               UINT32_MAX)
                                : op == Op::Divide ? left / right
                                                   : left % right),
            kind);
    }
    switch (op) {
        case Op::Add: return narrowed(a + b, kind);
        case Op::Subtract: return narrowed(a - b, kind);
        case Op::Multiply: return narrowed(a * b, kind);
        case Op::Divide: return narrowed(a / b, kind);
        default: return std::fmod(a, b);
    }
}

Datum Machine::combined(Op op, const Code& left, Datum a, const Code& right, const Datum& b, const Code& where) const {
    const std::size_t leftWidth = widthOf(left.type.kind);
    const std::size_t rightWidth = widthOf(right.type.kind);
    const Kind kind = leftWidth + rightWidth > 2 ? Kind::F32 : left.type.kind;
    for (std::size_t at = std::max(leftWidth, rightWidth); at-- > 0;) {
        a.numbers[at] =
            arithmetic(op, kind, a.numbers[leftWidth > 1 ? at : 0], b.numbers[rightWidth > 1 ? at : 0], where);
    }
    return a;
}

double Machine::scalar(const Code& code) {
    const Code* operands = code.operands.data();
    switch (code.op) {
        case Op::Constant: return code.number;
        case Op::Local: return slots_[base_ + code.slot].numbers[0];
        case Op::Convert: return convert(scalar(operands[0]), operands[0].type.kind, code.type.kind);
        case Op::Negate: return narrowed(-scalar(operands[0]), code.type.kind);
        case Op::Not: return scalar(operands[0]) == 0 ? 1 : 0;
        case Op::And: return scalar(operands[0]) != 0 ? scalar(operands[1]) : 0;
        case Op::Or: return scalar(operands[0]) != 0 ? 1 : scalar(operands[1]);
        case Op::Choice: return scalar(operands[scalar(operands[0]) != 0 ? 1 : 2]);
        case Op::Field:
            if (const Datum* through = pointerOf(code); through != nullptr && through->model) {
                return through->model->read(work).vertices[through->index()].numbers[through->offset() + code.slot];
            }
            return operands[0].op == Op::Local ? slots_[base_ + operands[0].slot].numbers[code.slot]
                                               : evaluate(code).numbers[0];
        case Op::Builtin:
            if (const auto function = natives_[code.slot].ofNumbers) {
                std::array<double, 3> numbers{};
                std::ranges::transform(code.operands, numbers.begin(),
                                       [&](const Code& operand) { return scalar(operand); });
                return narrowed(function(numbers), code.type.kind);
            }
            break;
        default: break;
    }
    if (code.op < Op::Add || code.op > Op::AtLeast) {
        return evaluate(code).numbers[0];
    }
    if (isVector(operands[0].type.kind)) {
        const Datum a = evaluate(operands[0]);
        return (a.numbers == evaluate(operands[1]).numbers) == (code.op == Op::Equal) ? 1 : 0;
    }
    const auto operand = [&](const Code& part) {
        return part.op == Op::Constant ? part.number
               : part.op == Op::Local  ? slots_[base_ + part.slot].numbers[0]
                                       : scalar(part);
    };
    const double a = operand(operands[0]);
    const double b = operand(operands[1]);
    if (code.op <= Op::Remainder) {
        return arithmetic(code.op, code.type.kind, a, b, code);
    }
    const std::array answers{a == b, a != b, (a < b), (a > b), a <= b, a >= b};
    return answers[static_cast<std::size_t>(code.op) - static_cast<std::size_t>(Op::Equal)] ? 1 : 0;
}

inline const Datum* Machine::pointerOf(const Code& field) const {
    const Code* owner = field.operands.data();
    return field.op == Op::Field && field.type.kind == Kind::F32 && owner->op == Op::Deref &&
                   owner->operands[0].op == Op::Local
               ? &slots_[base_ + owner->operands[0].slot]
               : nullptr;
}

Datum Machine::addressOf(const Code& place) {
    switch (place.op) {
        case Op::Deref: return evaluate(place.operands[0]);
        case Op::Field: {
            Datum pointer = addressOf(place.operands[0]);
            pointer.numbers[1] += static_cast<double>(place.slot);
            return pointer;
        }
        case Op::VertexAt: {
            Datum pointer = evaluate(place.operands[0]);
            pointer.numbers = {scalar(place.operands[1]), 0, 0};
            if (const std::size_t count = modelOf(pointer).vertexCount();
                pointer.numbers[0] < 0 || pointer.index() >= count) {
                fail(place, fmt::format("index {} is out of range: the mesh has {} vertices",
                                        static_cast<std::int64_t>(pointer.numbers[0]), count));
            }
            return pointer;
        }
        default: break;
    }
    if (place.op != Op::Local && place.op != Op::Global) {
        return evaluate(place);
    }
    if (place.op == Op::Global && place.slot >= globalsSet_) {
        fail(place, "this is used before it is set", "move it above the top-level value that needs it");
    }
    const std::size_t slot = (place.op == Op::Local ? base_ : 0) + place.slot;
    if (place.type.kind != Kind::Vertex) {
        return {{static_cast<double>(slot)}};
    }
    return slots_[slot].model ? slots_[slot] : slots_[slot] = Datum::of(Model({{Vertex()}, {}, {}}));
}

Datum Machine::load(const Datum& pointer, Kind kind) {
    const auto first = static_cast<std::ptrdiff_t>(pointer.numbers[1]);
    Datum value;
    if (pointer.model) {
        const Vertex& vertex = pointer.model->read(work).vertices[pointer.index()];
        std::copy_n(vertex.numbers.begin() + first, widthOf(kind), value.numbers.begin());
        return kind == Kind::Vertex ? Datum::of(Model({{vertex}, {}, {}})) : value;
    }
    if (kind == Kind::Mesh) {
        modelAt(pointer);
    }
    value = slots_[pointer.index()];
    return kind == Kind::F32 ? Datum{{value.numbers[static_cast<std::size_t>(first)]}} : value;
}

void Machine::store(const Datum& pointer, Kind kind, Datum value) {
    const std::size_t first = pointer.offset();
    if (pointer.model && kind == Kind::Vertex) {
        pointer.model->edit(work).vertices[pointer.index()] = value.model->read(work).vertices[0];
    } else if (pointer.model) {
        std::transform(value.numbers.data(), value.numbers.data() + widthOf(kind),
                       &pointer.model->edit(work).vertices[pointer.index()].numbers[first],
                       [](double number) { return static_cast<float>(number); });
    } else if (kind == Kind::F32) {
        slots_[pointer.index()].numbers[first] = value.numbers[0];
    } else {
        slots_[pointer.index()] = std::move(value);
    }
}

Datum Machine::evaluateCall(const Code& code) {
    const Function& function = program_->functions[static_cast<std::size_t>(scalar(code.operands[0]))];
    if (function.type != code.operands[0].type) {
        fail(code, "this function is called before it is set");
    }
    const std::size_t first = slots_.size();
    for (const Code& argument : std::span(code.operands).subspan(1)) {
        Datum value = evaluate(argument);
        slots_.push_back(std::move(value));
    }
    return enter(function, first, code);
}

Datum Machine::evaluateBuiltin(const Code& code) {
    const auto run = [&](std::span<Datum> arguments) {
        std::ranges::transform(code.operands, arguments.begin(),
                               [&](const Code& operand) { return evaluate(operand); });
        try {
            return natives_[code.slot].run(*this, arguments, code);
        } catch (const CookError& error) {
            fail(code, error.what(), error.suggestion);
        }
    };
    std::array<Datum, 2> few;
    std::vector<Datum> many(code.operands.size() > few.size() ? code.operands.size() : 0);
    return run(many.empty() ? std::span(few).first(code.operands.size()) : many);
}

Datum Machine::evaluate(const Code& code) {
    const Code* operands = code.operands.data();
    const Kind kind = code.type.kind;
    switch (code.op) {
        case Op::Constant: return {{code.number}};
        case Op::Local:
            if (kind < Kind::Mesh || kind > Kind::Vertex) {
                return slots_[base_ + code.slot];
            }
            [[fallthrough]];
        case Op::Global:
        case Op::VertexAt:
        case Op::Deref: return load(addressOf(code), kind);
        case Op::Field:
            return operands[0].type.kind == Kind::Vertex ? load(addressOf(code), kind)
                                                         : Datum{{evaluate(operands[0]).numbers[code.slot]}};
        case Op::AddressOf: return addressOf(operands[0]);
        case Op::VertexCount: {
            Datum mesh = evaluate(operands[0]);
            return {{static_cast<double>(modelOf(mesh).vertexCount())}};
        }
        case Op::Vector:
            return {{scalar(operands[0]), scalar(operands[1]), kind == Kind::Vec3 ? scalar(operands[2]) : 0}};
        case Op::Choice: return evaluate(operands[scalar(operands[0]) != 0 ? 1 : 2]);
        case Op::Call: return evaluateCall(code);
        case Op::Builtin: return natives_[code.slot].run != nullptr ? evaluateBuiltin(code) : Datum{{scalar(code)}};
        default: break;
    }
    if (!isVector(kind)) {
        return {{scalar(code)}};
    }
    Datum first = evaluate(operands[0]);
    return code.op == Op::Negate
               ? Datum::of(-first.vector())
               : combined(code.op, operands[0], std::move(first), operands[1], evaluate(operands[1]), code);
}

}  // namespace kiln::recipe
