#include "recipe/statements.h"

#include <fmt/core.h>

#include <algorithm>

#include "recipe/expressions.h"
#include "recipe/typing.h"

namespace kiln::graphs::recipe {
namespace {

using Form = Syntax::Kind;

bool mayBreak(const Code& code) {
    return code.op == Op::Break ||
           (code.op != Op::While && code.op != Op::For && std::ranges::any_of(code.operands, mayBreak));
}

/// Of arithmetic on untyped numbers alone. Anything else counts as too large to repeat at each use.
constexpr std::size_t largestFormula = 64;
std::size_t sizeOfFormula(const Code& code) {
    std::size_t size = isUntyped(code.type.kind) ? 1 : largestFormula;
    std::ranges::for_each(code.operands, [&](const Code& operand) { size += sizeOfFormula(operand); });
    return size;
}

bool neverEnds(const Code& code) {
    switch (code.op) {
        case Op::Return: return true;
        case Op::Builtin: return builtins()[code.slot].name == "panic";
        case Op::Block: return std::ranges::any_of(code.operands, neverEnds);
        case Op::If: return code.operands.size() == 3 && neverEnds(code.operands[1]) && neverEnds(code.operands[2]);
        case Op::While:
            return code.operands[0].op == Op::Constant && code.operands[0].number != 0 && !mayBreak(code.operands[1]);
        default: return false;
    }
}

class BodyChecker {
public:
    BodyChecker(Function& function, Scope scope, Diagnostics& diagnostics)
        : function_(&function), scope_(std::move(scope)), diagnostics_(&diagnostics) {}

    void check(const Syntax& written) {
        const std::size_t errors = diagnostics_->errorCount();
        scope_.blocks.emplace_back();
        for (std::size_t at = 0; at + 2 < written.parts.size(); ++at) {
            local(written.parts[at], function_->type.parts[at], true);
        }
        function_->body = statement(written.parts.back());
        function_->height = written.height;
        if (result().kind != Kind::Void && diagnostics_->errorCount() == errors && !neverEnds(function_->body)) {
            throw InputError(written.location,
                             fmt::format("`{}` can end without returning {}", written.text, result().name()),
                             "end it with `return`");
        }
    }

private:
    const Type& result() const { return function_->type.parts.back(); }

    Code local(const Syntax& declaration, const Type& type, bool isWritable) {
        Code variable{Op::Local, type, declaration.location, {}, function_->slots++};
        define(declaration, {variable, isWritable}, scope_.blocks.back());
        return variable;
    }

    Code block(const Syntax& written) {
        Code made{Op::Block, {}, written.location};
        const std::size_t outside = scope_.blocks.size();
        scope_.blocks.emplace_back();
        for (const Syntax& part : written.parts) {
            const bool declares = part.kind >= Form::Var && part.kind <= Form::Comptime;
            const bool isRight = diagnostics_->collect([&] { made.operands.push_back(statement(part)); });
            scope_.blocks.resize(outside + 1);
            // Each use of a broken variable would be one more error.
            if (!isRight && declares) {
                break;
            }
        }
        scope_.blocks.pop_back();
        return made;
    }

    Code loopBody(const Syntax& written) {
        ++loops_;
        Code body = block(written);
        --loops_;
        return body;
    }

    Code assignment(const Syntax& written) const {
        Code made{Op::Assign,
                  {},
                  written.location,
                  {checkPlace(written.parts[0], scope_), checkValue(written.parts[1], scope_)}};
        Type wanted = made.operands[0].type;
        if (!written.text.empty()) {
            made.slot =
                static_cast<std::size_t>(binary(written.text, made.operands[0], made.operands[1], written.location).op);
            wanted = isVector(wanted.kind) && isNumber(made.operands[1].type.kind) ? Type{Kind::F32} : wanted;
        }
        made.operands[1] = converted(std::move(made.operands[1]), wanted);
        return made;
    }

    Code counting(const Syntax& written) {
        Code made{Op::For,
                  {},
                  written.location,
                  {Code(), checkValue(written.parts[0], scope_), checkValue(written.parts[1], scope_)}};
        const Type type{unify(std::span(made.operands).subspan(1)).kind == Kind::U32 ? Kind::U32 : Kind::I32};
        std::for_each(made.operands.begin() + 1, made.operands.end(),
                      [&](Code& end) { end = converted(std::move(end), type); });
        scope_.blocks.emplace_back();
        made.operands[0] = local(written, type, false);
        made.operands.push_back(loopBody(written.parts[2]));
        scope_.blocks.pop_back();
        return made;
    }

    Code statement(const Syntax& written) {
        const Location& location = written.location;
        switch (written.kind) {
            case Form::Block: return block(written);
            case Form::Var:
            case Form::Const:
            case Form::Comptime:
                return checkVariable(written, scope_, Op::Local, function_->slots++, scope_.blocks.back());
            case Form::Assign: return assignment(written);
            case Form::For: return counting(written);
            case Form::If:
            case Form::While: {
                Code made{written.kind == Form::If ? Op::If : Op::While,
                          {},
                          location,
                          {converted(checkValue(written.parts[0], scope_), {Kind::Bool})}};
                std::transform(
                    written.parts.begin() + 1, written.parts.end(), std::back_inserter(made.operands),
                    [&](const Syntax& part) { return made.op == Op::If ? statement(part) : loopBody(part); });
                return made;
            }
            case Form::Return:
                return {Op::Return,
                        {},
                        location,
                        {converted(written.parts[0] ? checkValue(written.parts[0], scope_) : Code{.location = location},
                                   result())}};
            case Form::Break:
            case Form::Continue:
                return loops_ > 0 ? Code{written.kind == Form::Break ? Op::Break : Op::Continue, {}, location}
                                  : throw InputError(location, "there is no loop around this");
            default: {
                Code call = checkValue(written, scope_);
                if (written.kind != Form::Call || (call.op == Op::Builtin && call.type.kind == Kind::Mesh)) {
                    throw InputError(location, "nothing uses this value",
                                     "assign it, as in `mesh = translate(mesh, offset);`");
                }
                return call;
            }
        }
    }

    Function* function_;
    Scope scope_;
    Diagnostics* diagnostics_;
    int loops_ = 0;
};

}  // namespace

void define(const Syntax& declaration, Symbol symbol, Symbols& symbols) {
    symbol.value.location = declaration.location;
    if (const auto [known, isNew] = symbols.emplace(declaration.text, std::move(symbol)); !isNew) {
        throw InputError(declaration.location, fmt::format("`{}` is defined twice", declaration.text),
                         fmt::format("the other is in line {}", known->second.value.location.line()));
    }
}

Code checkVariable(const Syntax& declaration, const Scope& scope, Op storage, std::size_t slot, Symbols& symbols) {
    const Syntax& type = declaration.parts[0];
    const Syntax& written = declaration.parts[1];
    Code value = written ? checkValue(written, scope) : Code{Op::Constant, typeOf(type), declaration.location};
    value = type ? converted(std::move(value), typeOf(type)) : std::move(value);
    if (declaration.kind != Form::Var) {
        Code constant = folded(declaration.kind == Form::Comptime ? value : settled(value));
        if (sizeOfFormula(constant) < largestFormula ||
            std::ranges::all_of(constant.op == Op::Vector ? std::span(constant.operands) : std::span(&constant, 1),
                                [](const Code& part) { return part.op == Op::Constant; })) {
            define(declaration, {std::move(constant)}, symbols);
            return {Op::Block};
        }
    }
    value = settled(std::move(value));
    const Kind kind = value.type.kind;
    if (kind == Kind::Void || (kind >= Kind::Vertex && !written) || (kind == Kind::Pointer && storage == Op::Global)) {
        throw InputError(declaration.location, kind == Kind::Pointer && written
                                                   ? "a pointer cannot be kept outside a function"
                                                   : fmt::format("`{}` is given no value", declaration.text));
    }
    const Code variable{storage, value.type, declaration.location, {}, slot};
    define(declaration, {variable, declaration.kind == Form::Var}, symbols);
    return {Op::Declare, {}, declaration.location, {variable, std::move(value)}};
}

void checkBody(const Syntax& written, Function& function, Scope scope, Diagnostics& diagnostics) {
    diagnostics.collect([&] { BodyChecker(function, std::move(scope), diagnostics).check(written); });
}

}  // namespace kiln::graphs::recipe
