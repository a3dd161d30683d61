#include "recipe/calls.h"

#include <fmt/core.h>

#include <algorithm>

#include "recipe/expressions.h"
#include "recipe/library.h"
#include "recipe/typing.h"
#include "text/characters.h"
#include "text/suggest.h"

namespace kiln::graphs::recipe {
namespace {

std::size_t argumentCountOf(const Syntax& call) { return call.parts.size() - 1; }

[[noreturn]] void failCallArity(const Syntax& call, std::size_t parameterCount, const std::string& hint) {
    const std::string& name = call.parts[0].text;
    const std::string expected = countedNoun(parameterCount, "argument");
    throw InputError(call.location, fmt::format("`{}` takes {}, not {}", name, expected, argumentCountOf(call)), hint);
}

std::vector<Code> checkCallArguments(const Syntax& call, const Scope& scope) {
    std::vector<Code> arguments;
    for (const Syntax& argument : std::span(call.parts).subspan(1)) {
        arguments.push_back(checkValue(argument, scope));
    }
    return arguments;
}

/// Chooses the type that the generic letter of a signature means in one call. Generic parameters always come first.
Type chooseGenericType(std::string_view signature, std::vector<Code>& arguments) {
    const std::size_t genericCount = std::min(signature.find_first_not_of(genericLetters), arguments.size());
    if (genericCount == 0) {
        return {};
    }

    Type common = unify(std::span(arguments).first(genericCount));
    const char letter = signature[0];
    if (letter == 'V') {
        return isVector(common.kind) ? common : Type{Kind::Vec3};
    }
    const bool staysWhole = letter == 'N' && isInteger(common.kind);
    if (staysWhole || common.kind == Kind::F64) {
        return common;
    }
    return {Kind::F32};
}

Type typeInSignature(char letter, const Type& generic) {
    if (isOneOf(letter, genericLetters)) {
        return generic;
    }
    return typeOfLetter(letter);
}

Code checkBuiltinCall(const Syntax& call, std::size_t builtinIndex, const Scope& scope) {
    const Builtin& builtin = builtins()[builtinIndex];
    const std::size_t parameterCount = builtin.signature.size() - 1;
    if (argumentCountOf(call) != parameterCount) {
        failCallArity(call, parameterCount, fmt::format("call it as `{}({})`", builtin.name, builtin.parameters));
    }

    std::vector<Code> arguments = checkCallArguments(call, scope);
    const Type generic = chooseGenericType(builtin.signature, arguments);
    Code result{.op = Op::Builtin,
                .type = typeInSignature(builtin.signature.back(), generic),
                .location = call.location,
                .slot = builtinIndex};
    for (std::size_t index = 0; index < parameterCount; ++index) {
        const Type parameter = typeInSignature(builtin.signature[index], generic);
        result.operands.push_back(convertTo(std::move(arguments[index]), parameter));
    }
    return result;
}

Code checkFunctionCall(const Syntax& call, const Scope& scope) {
    Code function = checkValue(call.parts[0], scope);
    const Type type = function.type;
    if (type.kind != Kind::Function) {
        throw InputError(call.location, fmt::format("`{}` is {}, not a function", call.parts[0].text, type.name()));
    }
    const std::size_t parameterCount = type.parts.size() - 1;
    if (argumentCountOf(call) != parameterCount) {
        failCallArity(call, parameterCount, "it is " + type.name());
    }

    std::vector<Code> arguments = checkCallArguments(call, scope);
    Code result{.op = Op::Call, .type = type.parts.back(), .location = call.location, .slot = function.slot};
    result.operands.push_back(std::move(function));
    for (std::size_t index = 0; index < parameterCount; ++index) {
        result.operands.push_back(convertTo(std::move(arguments[index]), type.parts[index]));
    }
    return result;
}

}  // namespace

Code checkCall(const Syntax& call, const Scope& scope) {
    const Symbol* symbol = resolveSymbol(call.parts[0], scope);
    if (symbol != nullptr && symbol->value.op == Op::Builtin) {
        return checkBuiltinCall(call, symbol->value.slot, scope);
    }
    return checkFunctionCall(call, scope);
}

}  // namespace kiln::graphs::recipe
