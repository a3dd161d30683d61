#include "expression/tape_builder.h"

#include <algorithm>
#include <bit>

namespace kiln::graphs {
namespace {

template <class Item>
std::uint32_t findOrAppend(std::vector<Item>& items, const Item& item) {
    const auto found = std::find(items.begin(), items.end(), item);
    const auto index = static_cast<std::uint32_t>(found - items.begin());
    if (found == items.end()) {
        items.push_back(item);
    }
    return index;
}

}  // namespace

std::size_t TapeBuilder::InstructionHash::operator()(const Instruction& instruction) const noexcept {
    constexpr std::size_t multiplier = 1'000'003;
    std::size_t hash = static_cast<std::size_t>(instruction.op) * multiplier + instruction.immediate;
    for (const Reg argument : instruction.arguments) {
        hash = hash * multiplier + argument;
    }
    return hash;
}

Reg TapeBuilder::emit(Op op, std::initializer_list<Reg> arguments, std::uint32_t immediate) {
    ++emitCount_;
    Instruction instruction{
        .op = op, .argumentCount = static_cast<std::uint8_t>(arguments.size()), .immediate = immediate};
    std::copy(arguments.begin(), arguments.end(), instruction.arguments.begin());

    const auto nextRegister = static_cast<Reg>(size());
    const auto [entry, isNew] = registers_.try_emplace(instruction, nextRegister);
    if (isNew) {
        tape_.instructions.push_back(instruction);
    }
    return entry->second;
}

Reg TapeBuilder::bits(std::uint32_t word) { return emit(Op::Constant, {}, word); }

Reg TapeBuilder::real(float value) { return bits(std::bit_cast<std::uint32_t>(value)); }

Reg TapeBuilder::integer(std::int32_t value) { return bits(static_cast<std::uint32_t>(value)); }

Reg TapeBuilder::load(const Slot& slot) { return emit(Op::Load, {}, findOrAppend(tape_.slots, slot)); }

Reg TapeBuilder::read(const NodeRead& nodeRead, std::initializer_list<Reg> arguments) {
    return emit(Op::ReadNode, arguments, findOrAppend(tape_.reads, nodeRead));
}

Tape TapeBuilder::take() { return std::move(tape_); }

Real Real::constant(float value) const { return {tape, tape->real(value)}; }

Real Real::apply(Op op) const { return {tape, tape->emit(op, {reg})}; }

Real Real::apply(Op op, Real other) const { return {tape, tape->emit(op, {reg, other.reg})}; }

Real Real::masked(Op op, std::uint32_t mask) const { return apply(op, {tape, tape->bits(mask)}); }

Real Real::magnitude() const { return masked(Op::And, ~signBit); }

Real Real::clamped(float low, float high) const {
    const Real atLeastLow = apply(Op::Max, constant(low));
    return atLeastLow.apply(Op::Min, constant(high));
}

Real Real::operator-() const { return masked(Op::Xor, signBit); }
Real Real::operator+(Real other) const { return apply(Op::Add, other); }
Real Real::operator-(Real other) const { return apply(Op::Subtract, other); }
Real Real::operator*(Real other) const { return apply(Op::Multiply, other); }
Real Real::operator/(Real other) const { return apply(Op::Divide, other); }
Real Real::operator+(float other) const { return *this + constant(other); }
Real Real::operator-(float other) const { return *this - constant(other); }
Real Real::operator*(float other) const { return *this * constant(other); }
Real operator-(float left, Real right) { return right.constant(left) - right; }

Real where(Real condition, Real then, Real otherwise) {
    TapeBuilder* tape = condition.tape;
    return {tape, tape->emit(Op::Select, {condition.reg, then.reg, otherwise.reg})};
}

Real whereLess(Real left, Real right, Real then, Real otherwise) {
    return where(left.apply(Op::Less, right), then, otherwise);
}

}  // namespace kiln::graphs
