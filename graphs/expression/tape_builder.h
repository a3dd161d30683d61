// Writes tapes, an instruction at a time or as formulas.
#pragma once

#include <initializer_list>
#include <unordered_map>

#include "expression/tape.h"

namespace kiln::graphs {

/// Appends to a tape. An instruction that is already there is not added again, and keeps its register.
class TapeBuilder {
public:
    Reg emit(Op op, std::initializer_list<Reg> arguments, std::uint32_t immediate = 0);
    Reg bits(std::uint32_t word);
    Reg real(float value);
    Reg integer(std::int32_t value);
    Reg load(const Slot& slot);
    Reg read(const NodeRead& nodeRead, std::initializer_list<Reg> arguments);

    std::size_t size() const { return tape_.instructions.size(); }
    /// Counts every request for an instruction, also those that added nothing.
    std::size_t emitCount() const { return emitCount_; }
    Tape take();

private:
    struct InstructionHash {
        std::size_t operator()(const Instruction& instruction) const noexcept;
    };

    Tape tape_;
    std::unordered_map<Instruction, Reg, InstructionHash> registers_;
    std::size_t emitCount_ = 0;
};

/// A float register, so that lowerings can be written as formulas. Each operation emits its instruction.
struct Real {
    static constexpr std::uint32_t signBit = 0x80000000U;

    TapeBuilder* tape;
    Reg reg;

    /// A constant on the same tape.
    Real constant(float value) const;
    Real apply(Op op) const;
    Real apply(Op op, Real other) const;
    /// Applies a bitwise operation with a constant mask.
    Real masked(Op op, std::uint32_t mask) const;
    Real magnitude() const;
    Real clamped(float low, float high) const;

    Real operator-() const;
    Real operator+(Real other) const;
    Real operator-(Real other) const;
    Real operator*(Real other) const;
    Real operator/(Real other) const;
    Real operator+(float other) const;
    Real operator-(float other) const;
    Real operator*(float other) const;
};

Real operator-(float left, Real right);

/// `condition` holds a bool.
Real where(Real condition, Real then, Real otherwise);
/// Gives `then` if `left < right`, and else `otherwise`.
Real whereLess(Real left, Real right, Real then, Real otherwise);

}  // namespace kiln::graphs
