// What every expression language lowers to: straight-line code over 32-bit scalars, each written once.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <vector>

namespace kiln::graphs {

/// The index of the instruction that computes a value.
using Reg = std::uint32_t;

enum class Op : std::uint8_t {
    Constant,  ///< The immediate's bits.
    Load,      ///< Slot number `immediate`.
    ReadNode,  ///< Node read number `immediate`, of the arguments.
    // clang-format off
    Add, Subtract, Multiply, Divide, Min, Max, Floor, Truncate, Sqrt,
    Sin, Cos, Atan2, Exp, Log, Pow,
    Less, LessOrEqual, Equal,
    IntAdd, IntSubtract, IntMultiply, IntDivide, IntLess, IntEqual,
    And, Or, Xor, ShiftLeft, ShiftRight,
    ToFloat, ToInt,
    // clang-format on
    Ratio,     ///< As Divide, but by IEEE's rules: dividing by 0 gives no number.
    Select,    ///< (bool, if true, if false)
    Identify,  ///< A float as a word to hash: whole numbers become the equal int.
    Hash,      ///< (state, word)
    Noise2,    ///< (x, y, octaves, seed)
    Noise3,    ///< (x, y, z, octaves, seed)
    Tiled,     ///< (x, y, period x, period y, octaves, seed)
    Cellular,  ///< (x, y, z, period, seed); the immediate picks the nearest distance, the second, or the cell's number.
};

/// A Noise instruction's immediate: what each octave adds for a noise value n.
enum class Octave : std::uint8_t {
    Plain,   ///< n
    Billow,  ///< |n|
    Ridged,  ///< (1 - |n|)^2
};

/// Set in a Cellular instruction's immediate for cells in the plane.
constexpr std::uint32_t flatCells = 4;

struct Instruction {
    Op op = Op::Constant;
    std::uint8_t argumentCount = 0;
    std::uint32_t immediate = 0;
    std::array<Reg, 6> arguments{};

    auto operator<=>(const Instruction&) const = default;
};

/// A scalar that comes from outside.
struct Slot {
    enum class Kind : std::uint8_t { Attribute, Input, Index, Count, Time, Frame, Dt };

    Kind kind = Kind::Attribute;
    std::string name;
    std::size_t component = 0;

    bool operator==(const Slot&) const = default;
};

/// A question to another node's value.
struct NodeRead {
    enum class Kind : std::uint8_t {
        BoundsMin,
        BoundsMax,
        NearestElement,  ///< (x, y, z) to the nearest point, segment or triangle.
        NearestWeight,   ///< (element, x, y, z) to the weight of the element's second or third corner.
        Attribute,       ///< (element, weight, weight)
        Sample,  ///< (u, v) on an image, (x, z) on a terrain or (x, y, z) in a volume, of the layer that `attribute`
                 ///< names.
        Wind,    ///< (x, y, z) in a field.
    };

    Kind kind = Kind::BoundsMin;
    std::string node;  ///< As written: `@wall` or `$wall`.
    std::string attribute;
    std::size_t component = 0;

    bool operator==(const NodeRead&) const = default;
};

struct Tape {
    std::vector<Instruction> instructions;
    std::vector<Slot> slots;
    std::vector<NodeRead> reads;
};

/// Appends to a tape, and gives an instruction that is already there its old register.
class TapeBuilder {
public:
    Reg emit(Op op, std::initializer_list<Reg> arguments, std::uint32_t immediate = 0);
    Reg real(float value);
    Reg integer(std::int32_t value);
    Reg load(const Slot& slot);
    Reg read(const NodeRead& read, std::initializer_list<Reg> arguments);

    std::size_t size() const { return tape_.instructions.size(); }
    /// Counts the instructions that were there already too.
    std::size_t emitted() const { return emitted_; }
    Tape take() { return std::move(tape_); }

private:
    Tape tape_;
    std::map<Instruction, Reg> known_;
    std::size_t emitted_ = 0;
};

/// A float register, so that lowerings can be written as formulas.
struct Real {
    TapeBuilder* tape;
    Reg reg;

    Real operator()(float value) const { return {tape, tape->real(value)}; }
    Real apply(Op op) const { return {tape, tape->emit(op, {reg})}; }
    Real apply(Op op, Real other) const { return {tape, tape->emit(op, {reg, other.reg})}; }
    Real masked(Op op, std::uint32_t bits) const { return apply(op, {tape, tape->emit(Op::Constant, {}, bits)}); }

    Real operator-() const { return masked(Op::Xor, 0x80000000U); }
    Real operator+(Real other) const { return apply(Op::Add, other); }
    Real operator-(Real other) const { return apply(Op::Subtract, other); }
    Real operator*(Real other) const { return apply(Op::Multiply, other); }
    Real operator/(Real other) const { return apply(Op::Divide, other); }
    Real operator+(float other) const { return *this + (*this)(other); }
    Real operator-(float other) const { return *this - (*this)(other); }
    Real operator*(float other) const { return *this * (*this)(other); }
};

inline Real operator-(float left, Real right) { return right(left) - right; }
inline Real whereLess(Real left, Real right, Real then, Real otherwise) {
    return {left.tape, left.tape->emit(Op::Select, {left.apply(Op::Less, right).reg, then.reg, otherwise.reg})};
}

}  // namespace kiln::graphs
