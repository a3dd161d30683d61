#include "recipe/typing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "recipe/library.h"
#include "text/suggest.h"

namespace kiln::graphs::recipe {
namespace {

bool convertsTo(Kind from, Kind to) {
    return isNumber(from) && isNumber(to) && (from == Kind::AnyInt || isInteger(from) == isInteger(to));
}

void giveType(Code& value, Kind kind) {
    if (!isUntyped(value.type.kind)) {
        return;
    }
    const bool isLowest = value.op == Op::Negate && value.operands[0].op == Op::Constant;
    if (isLowest) {
        value = folded(value);
    }
    if (value.op == Op::Constant && isInteger(kind) &&
        (std::abs(value.number) > UINT32_MAX || narrowed(value.number, kind) != value.number)) {
        throw InputError(value.location, fmt::format("{} does not fit {}", value.number, Type{kind}.name()));
    }
    value.type.kind = kind;
    value.number = narrowed(value.number, kind);
    std::ranges::for_each(value.operands, [&](Code& operand) { giveType(operand, kind); });
}

Code wrapped(Op op, const Type& type, Code operand) {
    Code outer{op, type, operand.location};
    outer.operands.push_back(std::move(operand));
    return outer;
}

}  // namespace

Type typeOf(const Syntax& written) {
    if (!written) {
        return {};
    }
    if (written.kind == Syntax::Kind::Name || written.kind == Syntax::Kind::Member) {
        const auto type = typeNamed(written.text);
        return type ? *type
                    : throw InputError(written.location, fmt::format("there is no type `{}`", written.text),
                                       suggestFrom(written.text, typeNames(), "types"));
    }
    Type type{written.kind == Syntax::Kind::Prefix ? Kind::Pointer : Kind::Function};
    std::ranges::transform(written.parts, std::back_inserter(type.parts), typeOf);
    // So a pointer can never outlive what it points at.
    if (type.parts.back().kind == Kind::Pointer) {
        throw InputError(written.location, "a pointer can be passed to a function, but not returned or pointed at");
    }
    return type;
}

Code converted(Code value, const Type& wanted) {
    const Kind kind = value.type.kind;
    if (value.type == wanted) {
        return value;
    }
    const bool isWhole = kind == Kind::AnyFloat && value.op == Op::Constant && value.number == std::floor(value.number);
    if (!convertsTo(isWhole ? Kind::AnyInt : kind, wanted.kind)) {
        throw InputError(value.location, fmt::format("expected {}, but this is {}", wanted.name(), value.type.name()),
                         isNumber(kind) && isNumber(wanted.kind) ? fmt::format("convert it with `as {}`", wanted.name())
                         : wanted.kind == Kind::Pointer && wanted.parts[0] == value.type ? "put `&` before it"
                         : kind == Kind::Pointer && value.type.parts[0] == wanted        ? "put `.*` after it"
                                                                                         : "");
    }
    if (isUntyped(kind)) {
        giveType(value, wanted.kind);
        return value;
    }
    return wrapped(Op::Convert, wanted, std::move(value));
}

Code settled(Code value) {
    giveType(value, value.type.kind == Kind::AnyFloat                      ? Kind::F32
                    : value.op == Op::Constant && value.number > INT32_MAX ? Kind::U32
                                                                           : Kind::I32);
    return value;
}

Type unify(std::span<Code> values) {
    constexpr std::array order{Kind::AnyInt, Kind::AnyFloat, Kind::U32, Kind::I32, Kind::F32, Kind::F64};
    Type common = std::ranges::max_element(values, {}, [&](const Code& value) {
                      return std::ranges::find(order, value.type.kind);
                  })->type;
    for (Code& value : values) {
        if (isInteger(common.kind) && value.type.kind == Kind::AnyFloat) {
            throw InputError(value.location, fmt::format("this is a float, and the other value is {}", common.name()),
                             "convert that with `as f32`");
        }
        value = converted(std::move(value), common);
    }
    return common;
}

Code binary(const std::string& sign, Code left, Code right, const Location& location) {
    static const std::map<std::string, Op> ops{
        {"+", Op::Add},      {"-", Op::Subtract}, {"*", Op::Multiply}, {"/", Op::Divide},  {"%", Op::Remainder},
        {"==", Op::Equal},   {"!=", Op::Unequal}, {"<", Op::Less},     {">", Op::Greater}, {"<=", Op::AtMost},
        {">=", Op::AtLeast}, {"and", Op::And},    {"or", Op::Or}};
    Code result{ops.at(sign), {Kind::Bool}, location};
    const Kind first = left.type.kind;
    const Kind second = right.type.kind;
    const bool compares = result.op >= Op::Equal;
    const bool scales = (result.op == Op::Multiply && isNumber(first) && isVector(second)) ||
                        ((result.op == Op::Multiply || result.op == Op::Divide) && isVector(first) && isNumber(second));
    const bool suits =
        result.op >= Op::And ? first == Kind::Bool && second == first
        : isNumber(first)    ? isNumber(second)
        : first != second    ? false
        : compares ? result.op <= Op::Unequal && (first == Kind::Bool || first == Kind::String || isVector(first))
                   : isVector(first) && result.op != Op::Remainder;
    if (!suits && !scales) {
        throw InputError(location, fmt::format("`{}` cannot take {} and {}", sign, left.type.name(), right.type.name()),
                         first == Kind::Mesh ? "`merge` joins meshes" : "");
    }
    result.operands.push_back(std::move(left));
    result.operands.push_back(std::move(right));
    if (scales) {
        Code& factor = result.operands[isVector(first) ? 1 : 0];
        factor = converted(std::move(factor), {Kind::F32});
    }
    // An i32 and a u32 meet by their values, and only the result wraps.
    const bool mixesSigns = std::minmax(first, second) == std::minmax(Kind::I32, Kind::U32);
    const Type common = scales       ? Type{isVector(first) ? first : second}
                        : mixesSigns ? Type{Kind::I32}
                                     : unify(result.operands);
    result.type = compares ? result.type : common;
    for (Code& operand : result.operands) {
        giveType(operand, !compares ? operand.type.kind : common.kind == Kind::AnyInt ? Kind::I32 : Kind::F64);
    }
    return result;
}

Code cast(Code value, const Type& wanted, const Location& location) {
    if (!isNumber(wanted.kind) || (!isNumber(value.type.kind) && value.type.kind != Kind::Bool)) {
        throw InputError(location, fmt::format("`as` cannot make {} of {}", wanted.name(), value.type.name()),
                         "it converts numbers");
    }
    if (value.type.kind == Kind::AnyFloat) {
        giveType(value, Kind::F64);
    }
    return wrapped(Op::Convert, wanted, settled(std::move(value)));
}

Code folded(Code value) {
    std::ranges::for_each(value.operands, [](Code& operand) { operand = folded(std::move(operand)); });
    if (value.op < Op::Convert || value.op > Op::Remainder || !isNumber(value.type.kind) ||
        !std::ranges::all_of(value.operands, [](const Code& operand) { return operand.op == Op::Constant; })) {
        return value;
    }
    const double a = value.operands.front().number;
    const double b = value.operands.back().number;
    const std::array results{a, -a, 0.0, a + b, a - b, a * b, a / b, std::fmod(a, b)};
    double result = results.at(static_cast<std::size_t>(value.op) - static_cast<std::size_t>(Op::Convert));
    if (value.type.kind == Kind::AnyInt && result != std::trunc(result)) {
        return value;  // Its use will say whether to cut it.
    }
    result = isInteger(value.type.kind) ? std::trunc(result) : result;
    // What would wrap or fail is left for when it runs.
    const bool fits = std::abs(result) <= UINT32_MAX && narrowed(result, value.type.kind) == result;
    if (isInteger(value.type.kind) && !fits) {
        return value;
    }
    return {Op::Constant, value.type, value.location, {}, 0, narrowed(result, value.type.kind)};
}

}  // namespace kiln::graphs::recipe
