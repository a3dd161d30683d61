#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "expression/tape.h"
#include "expression/types.h"

namespace kiln::graphs {

/// What an expression has lowered to. Only numbers reach the tape.
struct Operand {
    enum class Kind : std::uint8_t {
        Unknown,  ///< After an error, or an attribute whose type only a cook can tell. Causes no further error.
        Number,
        Text,
        List,
        Node,
        Nearest,  ///< Its registers are the element and two weights.
        Bounds,
    };

    Kind kind = Kind::Unknown;
    Type type = Type::Float;
    std::array<Reg, 4> regs{};
    std::string text;                                   ///< The text, or the node as written.
    const std::vector<std::string>* choices = nullptr;  ///< Of an enum input.
    std::shared_ptr<const std::vector<Operand>> items;

    Sampled sampled = Sampled::Unknown;  ///< Of a node. On a number: it is a terrain's height or a volume's value, and
                                         ///< its next registers are the place.

    std::uint8_t depth = 0;  ///< Of lists within lists.

    static Operand scalar(Type type, Reg reg) { return {Kind::Number, type, {reg}}; }
    static Operand of(const std::vector<Real>& components);

    bool is(Kind other) const { return kind == other; }
    bool is(Type other) const { return kind == Kind::Number && type == other; }
    std::size_t width() const { return widthOf(type); }
    /// "a vec3", "text": for messages.
    std::string describe() const;
};

/// Operands that do not suit an operator or function. Whoever catches it knows the place.
class TypeError : public std::runtime_error {
public:
    explicit TypeError(const std::string& message, std::string hint = {})
        : std::runtime_error(message), suggestion(std::move(hint)) {}

    std::string suggestion;
};

std::string withArticle(Type type);

/// The components as floats: an int widens and '#rrggbb' is a colour. Throws TypeError for anything else.
std::vector<Real> floatsOf(TapeBuilder& tape, const Operand& operand);
/// As above, with a scalar filling `width` components.
std::vector<Real> floatsOf(TapeBuilder& tape, const Operand& operand, std::size_t width);
/// A float is cut toward zero.
Reg intOf(TapeBuilder& tape, const Operand& operand);
/// Converts as a write to an attribute does.
Operand convert(TapeBuilder& tape, const Operand& operand, Type type);

/// Applies `formula` to the matching components of all operands.
Operand componentwise(TapeBuilder& tape, const std::vector<Operand>& operands, Real (*formula)(const Real*));
Operand select(TapeBuilder& tape, Reg condition, const Operand& then, const Operand& otherwise);
/// Item `index` of a list, or component of a vector. The index is clamped.
Operand pick(TapeBuilder& tape, const Operand& list, Reg index);

Operand applyPrefix(TapeBuilder& tape, std::string_view symbol, const Operand& operand);
Operand applyOperator(TapeBuilder& tape, std::string_view symbol, const Operand& left, const Operand& right);
/// The components that letters such as `xz` or `rgb` name.
std::vector<std::size_t> swizzleOf(const Operand& vector, std::string_view letters);

}  // namespace kiln::graphs
