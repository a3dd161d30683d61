#include "recipe/typing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "recipe/code.h"
#include "recipe/library.h"
#include "text/suggest.h"

namespace kiln::graphs::recipe {
namespace {

bool fitsIntegerKind(double number, Kind kind) {
    // The first test keeps `narrowed` from converting a number that is too large for any integer.
    return std::abs(number) <= UINT32_MAX && narrowed(number, kind) == number;
}

/// Gives the type to an untyped value and to all untyped values within it. A typed value stays as it is.
void assignKindToLiterals(Code& value, Kind kind) {
    if (!isUntyped(value.type.kind)) {
        return;
    }
    // A negative literal is judged as a whole, since the lowest i32 does not fit without its sign.
    if (value.op == Op::Negate && value.operands[0].op == Op::Constant) {
        value = foldConstants(value);
    }
    if (value.op == Op::Constant && isInteger(kind) && !fitsIntegerKind(value.number, kind)) {
        throw InputError(value.location, fmt::format("{} does not fit {}", value.number, Type{kind}.name()));
    }

    value.type.kind = kind;
    value.number = narrowed(value.number, kind);
    for (Code& operand : value.operands) {
        assignKindToLiterals(operand, kind);
    }
}

bool convertsImplicitly(const Code& value, Kind wanted) {
    const Kind given = value.type.kind;
    if (!isNumber(given) || !isNumber(wanted)) {
        return false;
    }
    const bool isFloatLiteral = given == Kind::AnyFloat && value.op == Op::Constant;
    const bool isWholeFloatLiteral = isFloatLiteral && value.number == std::floor(value.number);
    if (given == Kind::AnyInt || isWholeFloatLiteral) {
        return true;
    }
    return isInteger(given) == isInteger(wanted);
}

std::string hintForConversion(const Type& given, const Type& wanted) {
    if (isNumber(given.kind) && isNumber(wanted.kind)) {
        return fmt::format("convert it with `as {}`", wanted.name());
    }
    if (wanted.kind == Kind::Pointer && wanted.parts[0] == given) {
        return "put `&` before it";
    }
    if (given.kind == Kind::Pointer && given.parts[0] == wanted) {
        return "put `.*` after it";
    }
    return "";
}

Code makeConversion(Code value, const Type& wanted) {
    const Location location = value.location;
    return makeCode(Op::Convert, wanted, location, std::move(value));
}

/// Where types meet, the one of the highest rank wins. Types that are not numbers rank above all numbers.
int rankInUnifying(Kind kind) {
    switch (kind) {
        case Kind::AnyInt: return 0;
        case Kind::AnyFloat: return 1;
        case Kind::U32: return 2;
        case Kind::I32: return 3;
        case Kind::F32: return 4;
        case Kind::F64: return 5;
        default: return 6;
    }
}

Op opOfBinarySign(const std::string& sign) {
    static const std::map<std::string, Op> ops{
        {"+", Op::Add},      {"-", Op::Subtract}, {"*", Op::Multiply}, {"/", Op::Divide},  {"%", Op::Remainder},
        {"==", Op::Equal},   {"!=", Op::Unequal}, {"<", Op::Less},     {">", Op::Greater}, {"<=", Op::AtMost},
        {">=", Op::AtLeast}, {"and", Op::And},    {"or", Op::Or}};
    return ops.at(sign);
}

bool isArithmeticOp(Op op) {
    return op == Op::Add || op == Op::Subtract || op == Op::Multiply || op == Op::Divide || op == Op::Remainder;
}

/// Whether the operation multiplies or divides a vector by a number.
bool scalesVector(Op op, Kind left, Kind right) {
    if (isVector(left) && isNumber(right)) {
        return op == Op::Multiply || op == Op::Divide;
    }
    return op == Op::Multiply && isNumber(left) && isVector(right);
}

bool operandsSuitOp(Op op, Kind left, Kind right) {
    if (op == Op::And || op == Op::Or) {
        return left == Kind::Bool && right == Kind::Bool;
    }
    if (isNumber(left) && isNumber(right)) {
        return true;
    }
    if (left != right) {
        return scalesVector(op, left, right);
    }
    if (op == Op::Equal || op == Op::Unequal) {
        return left == Kind::Bool || left == Kind::String || isVector(left);
    }
    return isVector(left) && isArithmeticOp(op) && op != Op::Remainder;
}

/// Converts the operands as far as the operation needs, and returns the type that it works in.
Type convertBinaryOperands(Op op, std::vector<Code>& operands) {
    const Kind left = operands[0].type.kind;
    const Kind right = operands[1].type.kind;
    if (scalesVector(op, left, right)) {
        const bool isVectorFirst = isVector(left);
        Code& factor = isVectorFirst ? operands[1] : operands[0];
        factor = convertTo(std::move(factor), {Kind::F32});
        return {isVectorFirst ? left : right};
    }

    // An i32 and a u32 both keep their values, and only the result wraps.
    const bool mixesSigns = (left == Kind::I32 && right == Kind::U32) || (left == Kind::U32 && right == Kind::I32);
    if (mixesSigns) {
        return {Kind::I32};
    }
    return unify(operands);
}

/// Gives nothing unless the code is arithmetic, or a conversion, whose operands are constants.
std::optional<double> evaluateOnConstants(const Code& code) {
    if (code.operands.empty() || !isNumber(code.type.kind) || !areAllConstants(code.operands)) {
        return std::nullopt;
    }
    const double first = code.operands.front().number;
    const double last = code.operands.back().number;
    switch (code.op) {
        case Op::Convert: return first;
        case Op::Negate: return -first;
        case Op::Add: return first + last;
        case Op::Subtract: return first - last;
        case Op::Multiply: return first * last;
        case Op::Divide: return first / last;
        case Op::Remainder: return std::fmod(first, last);
        default: return std::nullopt;
    }
}

}  // namespace

Type resolveType(const Syntax& syntax) {
    if (!syntax.isPresent()) {
        return {Kind::Void};
    }
    if (syntax.kind == Syntax::Kind::Name || syntax.kind == Syntax::Kind::Member) {
        const std::optional<Type> named = typeNamed(syntax.text);
        if (!named) {
            throw InputError(syntax.location, fmt::format("there is no type `{}`", syntax.text),
                             suggestFrom(syntax.text, typeNames(), "types"));
        }
        return *named;
    }

    Type type{syntax.kind == Syntax::Kind::Prefix ? Kind::Pointer : Kind::Function};
    for (const Syntax& part : syntax.parts) {
        type.parts.push_back(resolveType(part));
    }
    // This rule keeps a pointer from outliving what it points at.
    if (type.parts.back().kind == Kind::Pointer) {
        throw InputError(syntax.location, "a pointer can be passed to a function, but not returned or pointed at");
    }
    return type;
}

Code convertTo(Code value, const Type& wanted) {
    if (value.type == wanted) {
        return value;
    }
    if (!convertsImplicitly(value, wanted.kind)) {
        throw InputError(value.location, fmt::format("expected {}, but this is {}", wanted.name(), value.type.name()),
                         hintForConversion(value.type, wanted));
    }
    if (isUntyped(value.type.kind)) {
        assignKindToLiterals(value, wanted.kind);
        return value;
    }
    return makeConversion(std::move(value), wanted);
}

Code withDefaultType(Code value) {
    Kind kind = Kind::I32;
    if (value.type.kind == Kind::AnyFloat) {
        kind = Kind::F32;
    } else if (value.op == Op::Constant && value.number > INT32_MAX) {
        kind = Kind::U32;
    }
    assignKindToLiterals(value, kind);
    return value;
}

Type unify(std::span<Code> values) {
    Type common = values.front().type;
    for (const Code& value : values) {
        if (rankInUnifying(value.type.kind) > rankInUnifying(common.kind)) {
            common = value.type;
        }
    }

    for (Code& value : values) {
        if (isInteger(common.kind) && value.type.kind == Kind::AnyFloat) {
            throw InputError(value.location, fmt::format("this is a float, and the other value is {}", common.name()),
                             "convert that with `as f32`");
        }
        value = convertTo(std::move(value), common);
    }
    return common;
}

Code makeBinary(const std::string& sign, Code left, Code right, const Location& location) {
    const Op op = opOfBinarySign(sign);
    if (!operandsSuitOp(op, left.type.kind, right.type.kind)) {
        const char* hint = left.type.kind == Kind::Mesh ? "`merge` joins meshes" : "";
        throw InputError(location, fmt::format("`{}` cannot take {} and {}", sign, left.type.name(), right.type.name()),
                         hint);
    }

    Code result = makeCode(op, {Kind::Bool}, location, std::move(left), std::move(right));
    const Type common = convertBinaryOperands(op, result.operands);
    if (isArithmeticOp(op)) {
        // Untyped operands stay untyped, but this folds a negative literal and rejects one that is too large.
        for (Code& operand : result.operands) {
            assignKindToLiterals(operand, operand.type.kind);
        }
        result.type = common;
        return result;
    }

    // A comparison gives a bool, so no later use can give its literals a type.
    const Kind literalKind = common.kind == Kind::AnyInt ? Kind::I32 : Kind::F64;
    for (Code& operand : result.operands) {
        assignKindToLiterals(operand, literalKind);
    }
    return result;
}

Code makeCast(Code value, const Type& wanted, const Location& location) {
    const Kind given = value.type.kind;
    const bool isNumberOrBool = isNumber(given) || given == Kind::Bool;
    if (!isNumberOrBool || !isNumber(wanted.kind)) {
        throw InputError(location, fmt::format("`as` cannot make {} of {}", wanted.name(), value.type.name()),
                         "it converts numbers");
    }
    // A float literal keeps its full precision until it is converted.
    if (given == Kind::AnyFloat) {
        assignKindToLiterals(value, Kind::F64);
    }
    return makeConversion(withDefaultType(std::move(value)), wanted);
}

Code foldConstants(Code value) {
    for (Code& operand : value.operands) {
        operand = foldConstants(std::move(operand));
    }
    const std::optional<double> exact = evaluateOnConstants(value);
    if (!exact) {
        return value;
    }

    const Kind kind = value.type.kind;
    if (!isInteger(kind)) {
        return makeConstant(value.type, narrowed(*exact, kind), value.location);
    }

    // An untyped quotient such as `1 / 2` is left alone, since its use decides whether it is a float.
    const double whole = std::trunc(*exact);
    if (kind == Kind::AnyInt && whole != *exact) {
        return value;
    }
    // A result that would wrap, or fail, is left for when the code runs.
    if (!fitsIntegerKind(whole, kind)) {
        return value;
    }
    return makeConstant(value.type, narrowed(whole, kind), value.location);
}

}  // namespace kiln::graphs::recipe
