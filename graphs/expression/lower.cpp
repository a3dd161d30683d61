#include "expression/lower.h"

#include <fmt/core.h>

#include <algorithm>

#include "expression/expression_lowerer.h"
#include "expression/functions.h"

namespace kiln::graphs {
namespace {

class StatementLowerer {
public:
    StatementLowerer(const Environment& environment, Diagnostics& diagnostics)
        : environment_(&environment), diagnostics_(&diagnostics), lowerer_(environment, diagnostics) {}

    void run(const Statement& statement) {
        lowerer_.usage.spelling += statement.spelling + ";";
        const Operand value = lowerer_.lower(statement.value);
        lowerer_.checked(statement.location, [&] {
            if (statement.kind == Statement::Kind::Let) {
                lowerer_.locals[statement.name] = value;
            } else if (statement.kind == Statement::Kind::Assign) {
                assign(statement, value);
            } else if (statement.kind == Statement::Kind::Function) {
                throw TypeError("a function cannot be defined here", "move it to the graph's `define`");
            } else if (statement.value.kind != Expr::Kind::Invalid) {
                throw TypeError("this value is not used", "write it to an attribute, as in `size = ...`");
            }
            return Operand();
        });
    }

    Operand result(const Statement& statement, Type type, std::optional<float> fourth) {
        lowerer_.usage.spelling += statement.spelling;
        const Operand value = lowerer_.lower(statement.value);
        return lowerer_.checked(statement.location, [&] {
            if (statement.kind != Statement::Kind::Result) {
                throw TypeError("expected a value, not a statement", "`==` compares");
            }
            if (value.is(Operand::Kind::Unknown)) {
                return Operand();
            }
            if (type != Type::Bool && !value.is(Type::Int)) {
                floatsOf(lowerer_.tape, value);  // A port is stricter than a write: a bool is no number.
            }
            if (type == Type::Int && value.is(Type::Float)) {
                const auto round = std::ranges::find(builtinFunctions(), "round", &Function::name);
                return convert(lowerer_.tape, round->lower({&lowerer_.tape, {value}}), type);
            }
            return convert(lowerer_.tape, fourth ? padded(value, *fourth) : value, type);
        });
    }

    Program finish(const ExpressionLowerer::Names& values, const Location& location) {
        if (lowerer_.usage.time && !environment_->fixedPort.empty()) {
            diagnostics_->error(location, fmt::format("`{}` is fixed, so it cannot depend on `time` or `frame`",
                                                      environment_->fixedPort));
        }
        Program program{lowerer_.tape.take(), {}, std::move(lowerer_.usage)};
        for (const auto& [name, value] : values) {
            program.values.push_back(
                {name, value.is(Operand::Kind::Number) ? std::optional(value.type) : std::nullopt, value.regs});
        }
        return program;
    }

    const ExpressionLowerer::Names& written() const { return lowerer_.written; }

private:
    Operand padded(Operand vector, float fourth) {
        if (vector.is(Type::Vec3)) {
            vector.type = Type::Vec4;
            vector.regs[3] = lowerer_.tape.real(fourth);
        }
        return vector;
    }

    void assign(const Statement& statement, const Operand& value) {
        const std::string& name = statement.name;
        const bool isLocal = lowerer_.locals.contains(name);
        const auto defined = environment_->definitions->find(name);
        if (!isLocal && (ExpressionLowerer::isReadOnly(name) || (defined != environment_->definitions->end() &&
                                                                 defined->second.kind == Statement::Kind::Let))) {
            throw TypeError(fmt::format("`{}` is read-only", name),
                            ExpressionLowerer::isReadOnly(name)
                                ? "choose another name"
                                : "a `let` in `define` or a module has this name; rename one of the two");
        }
        if (!isLocal && environment_->attributes == nullptr) {
            throw TypeError("an expression cannot write attributes", "`==` compares, and `let` names a value");
        }
        const std::optional<Operand> old = isLocal ? lowerer_.locals.at(name) : lowerer_.attribute(name);
        if (!old && (!statement.update.empty() || !statement.swizzle.empty())) {
            lowerer_.failUnknownName(name);
        }
        Operand& target = (isLocal ? lowerer_.locals : lowerer_.written)[name] = old.value_or(Operand());
        if (value.is(Operand::Kind::Unknown) || (old && old->is(Operand::Kind::Unknown))) {
            return;
        }
        if (!statement.swizzle.empty()) {
            assignComponents(statement, value, target);
            return;
        }
        const bool isColor = !isLocal && name == "color";
        Operand updated = value;
        if (!statement.update.empty()) {
            // Arithmetic with a vec3 leaves a colour's alpha alone.
            if (isColor && value.is(Type::Vec3)) {
                Statement channels = statement;
                channels.swizzle = "rgb";
                assignComponents(channels, value, target);
                return;
            }
            updated = applyOperator(lowerer_.tape, statement.update, target, value);
        }
        if (isLocal) {
            target = updated;
        } else {
            target = convert(lowerer_.tape, isColor ? padded(updated, 1) : updated,
                             old ? old->type : newType(statement.value, updated));
        }
    }

    Type newType(const Expr& expr, const Operand& value) {
        const bool explicitInt = value.is(Type::Int) && expr.kind == Expr::Kind::Call && expr.text == "int";
        return value.is(Type::Bool) || explicitInt ? value.type : floatsOfWidth(floatsOf(lowerer_.tape, value).size());
    }

    void assignComponents(const Statement& statement, const Operand& value, Operand& target) {
        const std::vector<std::size_t> components = swizzleOf(target, statement.swizzle);
        if (std::set(components.begin(), components.end()).size() != components.size()) {
            throw TypeError(fmt::format("`.{}` writes one component twice", statement.swizzle));
        }
        Operand part{Operand::Kind::Number, floatsOfWidth(components.size())};
        std::ranges::transform(components, part.regs.begin(),
                               [&](std::size_t component) { return target.regs.at(component); });
        TapeBuilder& tape = lowerer_.tape;
        part = convert(tape, statement.update.empty() ? value : applyOperator(tape, statement.update, part, value),
                       part.type);
        for (std::size_t at = 0; at < components.size(); ++at) {
            target.regs.at(components[at]) = part.regs.at(at);
        }
    }

    const Environment* environment_;
    Diagnostics* diagnostics_;
    ExpressionLowerer lowerer_;
};

}  // namespace

void AttributeTypes::merge(const AttributeTypes& others) {
    open = open || others.open;
    for (const auto& [name, type] : others.types) {
        if (const auto [known, isNew] = types.try_emplace(name, type); known->second != type) {
            known->second.reset();
        }
    }
}

Program lowerCode(const std::vector<Statement>& code, const Environment& environment, Diagnostics& diagnostics) {
    StatementLowerer lowerer(environment, diagnostics);
    diagnostics.collect([&] {
        for (const Statement& statement : code) {
            lowerer.run(statement);
        }
    });
    return lowerer.finish(lowerer.written(), code.empty() ? Location() : code.front().location);
}

Program lowerExpression(const std::vector<Statement>& code, Type type, std::optional<float> fourth,
                        const Environment& environment, Diagnostics& diagnostics) {
    StatementLowerer lowerer(environment, diagnostics);
    Operand result;
    diagnostics.collect([&] {
        for (const Statement& statement : std::span(code).first(code.size() - 1)) {
            lowerer.run(statement);
        }
        result = lowerer.result(code.back(), type, fourth);
    });
    return lowerer.finish({{"", result}}, code.back().location);
}

Usage checkDefinitions(const Environment& environment, Diagnostics& diagnostics) {
    ExpressionLowerer lowerer(environment, diagnostics);
    diagnostics.collect([&] {
        for (const auto& [name, definition] : *environment.definitions) {
            lowerer.expand(definition, std::vector<Operand>(definition.parameters.size()));
        }
    });
    return std::move(lowerer.usage);
}

}  // namespace kiln::graphs
