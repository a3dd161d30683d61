#include <fmt/core.h>

#include <algorithm>

#include "expression/operand.h"
#include "text/suggest.h"

namespace kiln::graphs {
namespace {

Reg negation(TapeBuilder& tape, Reg truth) { return tape.emit(Op::Xor, {truth, tape.integer(1)}); }

Reg sameText(TapeBuilder& tape, const Operand& left, const Operand& right) {
    for (const auto& [input, other] : {std::pair(&left, &right), std::pair(&right, &left)}) {
        const auto* choices = input->choices;
        if (choices != nullptr && other->choices == nullptr &&
            std::ranges::find(*choices, other->text) == choices->end()) {
            throw TypeError(fmt::format("'{}' is not one of the input's choices", other->text),
                            suggestFrom(other->text, *choices, "choices"));
        }
    }
    return tape.integer(left.text == right.text ? 1 : 0);
}

Reg equality(TapeBuilder& tape, const Operand& left, const Operand& right) {
    if (left.is(Operand::Kind::Text) && right.is(Operand::Kind::Text)) {
        return sameText(tape, left, right);
    }
    if (left.is(Operand::Kind::Number) && right.is(left.type) && !isFloating(left.type)) {
        return tape.emit(Op::IntEqual, {left.regs[0], right.regs[0]});
    }
    const Operand each = componentwise(tape, {left, right}, [](const Real* x) { return x[0].apply(Op::Equal, x[1]); });
    Reg all = each.regs[0];
    for (std::size_t component = 1; component < each.width(); ++component) {
        all = tape.emit(Op::And, {all, each.regs.at(component)});
    }
    return all;
}

Reg ordering(TapeBuilder& tape, const Operand& low, const Operand& high, bool orEqual) {
    if (low.is(Type::Int) && high.is(Type::Int)) {
        return orEqual ? negation(tape, tape.emit(Op::IntLess, {high.regs[0], low.regs[0]}))
                       : tape.emit(Op::IntLess, {low.regs[0], high.regs[0]});
    }
    return floatsOf(tape, low, 1)[0].apply(orEqual ? Op::LessOrEqual : Op::Less, floatsOf(tape, high, 1)[0]).reg;
}

Reg intRemainder(TapeBuilder& tape, Reg left, Reg right) {
    const Reg whole = tape.emit(Op::IntMultiply, {tape.emit(Op::IntDivide, {left, right}), right});
    const Reg zero = tape.integer(0);
    return tape.emit(Op::Select,
                     {tape.emit(Op::IntEqual, {right, zero}), zero, tape.emit(Op::IntSubtract, {left, whole})});
}

Real remainder(const Real* x) {
    const Real zero = x[0](0);
    const Real rest = x[0] - x[1] * (x[0] / x[1]).apply(Op::Floor);
    // Rounding can bring the rest up to the divisor, and a divisor of 0 must give 0.
    return whereLess(rest.masked(Op::And, 0x7FFFFFFFU), x[1].masked(Op::And, 0x7FFFFFFFU), rest, zero);
}

struct Arithmetic {
    std::string_view symbol;
    std::optional<Op> onInts;
    Real (*onFloats)(const Real*);
};

constexpr auto arithmetic = std::to_array<Arithmetic>({
    {"+", Op::IntAdd, [](const Real* x) { return x[0] + x[1]; }},
    {"-", Op::IntSubtract, [](const Real* x) { return x[0] - x[1]; }},
    {"*", Op::IntMultiply, [](const Real* x) { return x[0] * x[1]; }},
    {"/", std::nullopt, [](const Real* x) { return x[0] / x[1]; }},
    {"%", std::nullopt, remainder},
    {"&", Op::And, nullptr},
    {"|", Op::Or, nullptr},
    {"^", Op::Xor, nullptr},
    {"<<", Op::ShiftLeft, nullptr},
    {">>", Op::ShiftRight, nullptr},
});

}  // namespace

Operand applyPrefix(TapeBuilder& tape, std::string_view symbol, const Operand& operand) {
    if (symbol == "!") {
        return Operand::scalar(Type::Bool, negation(tape, convert(tape, operand, Type::Bool).regs[0]));
    }
    if (symbol == "~") {
        return applyOperator(tape, "^", operand, Operand::scalar(Type::Int, tape.integer(-1)));
    }
    if (operand.is(Type::Int)) {
        return applyOperator(tape, symbol, Operand::scalar(Type::Int, tape.integer(0)), operand);
    }
    return symbol == "+" ? Operand::of(floatsOf(tape, operand))
                         : componentwise(tape, {operand}, [](const Real* x) { return -x[0]; });
}

Operand applyOperator(TapeBuilder& tape, std::string_view symbol, const Operand& left, const Operand& right) {
    if (const auto* rule = std::ranges::find(arithmetic, symbol, &Arithmetic::symbol); rule != arithmetic.end()) {
        const bool ints = left.is(Type::Int) && right.is(Type::Int);
        if (ints && rule->onInts) {
            return Operand::scalar(Type::Int, tape.emit(*rule->onInts, {left.regs[0], right.regs[0]}));
        }
        if (ints && symbol == "%") {
            return Operand::scalar(Type::Int, intRemainder(tape, left.regs[0], right.regs[0]));
        }
        if (rule->onFloats == nullptr) {
            throw TypeError(fmt::format("`{}` works on the bits of two ints", symbol),
                            symbol == "^" ? "for a power write `pow(x, y)`" : "bools take `&&` and `||`");
        }
        return componentwise(tape, {left, right}, rule->onFloats);
    }
    Reg truth = 0;
    if (symbol == "&&" || symbol == "||") {
        truth = tape.emit(symbol == "&&" ? Op::And : Op::Or,
                          {convert(tape, left, Type::Bool).regs[0], convert(tape, right, Type::Bool).regs[0]});
    } else if (symbol == "==" || symbol == "!=") {
        truth = symbol == "==" ? equality(tape, left, right) : negation(tape, equality(tape, left, right));
    } else {
        const bool ascending = symbol.starts_with('<');
        truth = ordering(tape, ascending ? left : right, ascending ? right : left, symbol.ends_with('='));
    }
    return Operand::scalar(Type::Bool, truth);
}

}  // namespace kiln::graphs
