#include "recipe/expressions.h"

#include <fmt/core.h>

#include <algorithm>

#include "recipe/library.h"
#include "recipe/typing.h"
#include "text/suggest.h"

namespace kiln::graphs::recipe {
namespace {

using Form = Syntax::Kind;

template <class... Operands>
Code codeOf(Op op, Type type, const Location& location, Operands&&... operands) {
    Code code{op, std::move(type), location};
    (code.operands.push_back(std::forward<Operands>(operands)), ...);
    return code;
}

std::size_t builtinNamed(std::string_view name) {
    return static_cast<std::size_t>(std::ranges::find(builtins(), name, &Builtin::name) - builtins().begin());
}

[[noreturn]] void failUnknown(const Syntax& name, const std::vector<std::string>& known) {
    if (name.text == "setMesh") {
        throw InputError(name.location, "`setMesh` needs an engine's world, and a recipe has none",
                         "return the mesh from `main`");
    }
    const std::size_t builtin = builtinNamed(name.text);
    throw InputError(
        name.location,
        fmt::format("there is no `{}`{}", name.text, name.parts.empty() ? "" : " in `" + name.parts[0].text + "`"),
        builtin < builtins().size() ? fmt::format("it comes with `import \"{}\"`; after `as name`, write `name.{}`",
                                                  builtins()[builtin].module, name.text)
                                    : didYouMean(name.text, known));
}

class Checker {
public:
    explicit Checker(const Scope& scope) : scope_(&scope) {}

    Code value(const Syntax& written) const {
        const Location& location = written.location;
        if (const Symbol* symbol = symbolOf(written)) {
            if (symbol->members || symbol->value.op == Op::Builtin) {
                throw InputError(location,
                                 fmt::format("`{}` is a {}, not a value", written.text,
                                             symbol->members ? "module" : "built-in function"),
                                 symbol->members ? "" : "call it, or pass a function of your own that does");
            }
            Code named = symbol->value;
            named.location = location;
            return named;
        }
        switch (written.kind) {
            case Form::Int:
            case Form::Float:
                return {Op::Constant,  {written.kind == Form::Int ? Kind::AnyInt : Kind::AnyFloat}, location, {}, 0,
                        written.number};
            case Form::Text: return text(written);
            case Form::Member: return member(written);
            case Form::Index: return vertexAt(written);
            case Form::Call: return call(written);
            case Form::Vector: return vector(written);
            case Form::List: return list(written);
            case Form::Prefix: return prefix(written);
            case Form::Binary: {
                Code left = value(written.parts[0]);
                return binary(written.text, std::move(left), value(written.parts[1]), location);
            }
            case Form::Cast: return cast(value(written.parts[0]), typeOf(written.parts[1]), location);
            default: {
                Code choice = codeOf(Op::Choice, {}, location, converted(value(written.parts[0]), {Kind::Bool}),
                                     value(written.parts[1]), value(written.parts[2]));
                choice.type = unify(std::span(choice.operands).subspan(1));
                return choice;
            }
        }
    }

    Code place(const Syntax& written) const {
        Code target = value(written);
        const Code* root = &target;
        const Syntax* named = &written;
        for (; root->op == Op::Field; named = named->parts.data()) {
            root = root->operands.data();
        }
        const Symbol* symbol = root->op == Op::Deref || root->op == Op::VertexAt ? nullptr : symbolOf(*named);
        if (root->op != Op::Deref && root->op != Op::VertexAt && (symbol == nullptr || !symbol->isWritable)) {
            throw InputError(named->location,
                             symbol != nullptr ? fmt::format("`{}` cannot change", named->text)
                                               : "this is no variable, so it cannot change",
                             symbol != nullptr ? "declare it with `var`, or copy it into one" : "");
        }
        return target;
    }

private:
    /// Null unless it is a name, or a member of a module.
    const Symbol* symbolOf(const Syntax& written) const {
        if (written.kind == Form::Name) {
            if (const Symbol* symbol = scope_->find(written.text)) {
                return symbol;
            }
            std::vector<std::string> known;
            std::ranges::for_each(scope_->outer, [&](const Symbols* symbols) {
                std::ranges::move(namesIn(*symbols), std::back_inserter(known));
            });
            std::ranges::for_each(scope_->blocks, [&](const Symbols& symbols) {
                std::ranges::move(namesIn(symbols), std::back_inserter(known));
            });
            failUnknown(written, known);
        }
        const Symbol* owner =
            written.kind == Form::Member && written.parts[0].kind == Form::Name ? symbolOf(written.parts[0]) : nullptr;
        if (owner == nullptr || !owner->members) {
            return nullptr;
        }
        if (!owner->members->contains(written.text)) {
            failUnknown(written, namesIn(*owner->members));
        }
        return &owner->members->at(written.text);
    }

    Code text(const Syntax& written) const {
        std::vector<std::string>& strings = scope_->program->strings;
        const auto place = std::ranges::find(strings, written.text) - strings.begin();
        strings.insert(strings.end(), place == std::ssize(strings) ? 1 : 0, written.text);
        return {Op::Constant, {Kind::String}, written.location, {}, 0, static_cast<double>(place)};
    }

    static Code throughPointer(Code owner) {
        if (owner.type.kind != Kind::Pointer) {
            return owner;
        }
        Code target{Op::Deref, owner.type.parts[0], owner.location};
        target.operands.push_back(std::move(owner));
        return target;
    }

    static bool isMember(const Syntax& written, std::string_view name) {
        return written.kind == Form::Member && written.text == name;
    }
    Code meshOf(const Syntax& vertices) const {
        return converted(throughPointer(value(vertices.parts[0])), {Kind::Mesh});
    }

    Code member(const Syntax& written) const {
        if (written.text == "size" && isMember(written.parts[0], "vertices")) {
            return codeOf(Op::VertexCount, {Kind::I32}, written.location, meshOf(written.parts[0]));
        }
        Code owner = value(written.parts[0]);
        if (written.text == "*") {
            return owner.type.kind == Kind::Pointer
                       ? throughPointer(std::move(owner))
                       : throw InputError(written.location,
                                          fmt::format("`.*` takes a pointer, and this is {}", owner.type.name()));
        }
        owner = throughPointer(std::move(owner));
        const bool isVertex = owner.type.kind == Kind::Vertex;
        std::vector<std::string> fields = isVertex ? std::vector<std::string>{"position", "normal", "tangent", "uv"}
                                                   : std::vector<std::string>{"x", "y", "z"};
        fields.resize(isVertex ? 4 : isVector(owner.type.kind) ? widthOf(owner.type.kind) : 0);
        const auto place = static_cast<std::size_t>(std::ranges::find(fields, written.text) - fields.begin());
        if (place == fields.size()) {
            throw InputError(written.location, fmt::format("{} has no value `{}`", owner.type.name(), written.text),
                             owner.type.kind == Kind::Mesh ? "it has `vertices.size` and `vertices.values[i]`"
                                                           : suggestFrom(written.text, fields, "fields"));
        }
        Code field = codeOf(Op::Field,
                            {!isVertex   ? Kind::F32
                             : place < 3 ? Kind::Vec3
                                         : Kind::Vec2},
                            written.location, std::move(owner));
        field.slot = isVertex ? place * 3 : place;
        return field;
    }

    Code vertexAt(const Syntax& written) const {
        const Syntax& owner = written.parts[0];
        if (!isMember(owner, "values") || !isMember(owner.parts[0], "vertices")) {
            throw InputError(written.location, "only `mesh.vertices.values` takes an index");
        }
        return codeOf(Op::VertexAt, {Kind::Vertex}, written.location, meshOf(owner.parts[0]),
                      converted(value(written.parts[1]), {Kind::I32}));
    }

    Code vector(const Syntax& written) const {
        const Type type = !written.text.empty() ? *typeNamed(written.text)
                                                : Type{written.parts.size() == 2 ? Kind::Vec2 : Kind::Vec3};
        if (written.parts.size() != widthOf(type.kind)) {
            throw InputError(written.location, fmt::format("{} has {} components, not {}", type.name(),
                                                           widthOf(type.kind), written.parts.size()));
        }
        Code made{Op::Vector, type, written.location};
        std::ranges::transform(written.parts, std::back_inserter(made.operands),
                               [&](const Syntax& part) { return converted(value(part), {Kind::F32}); });
        return made;
    }

    /// A list of places is a mesh of points.
    Code list(const Syntax& written) const {
        Code points{Op::Builtin, {Kind::Mesh}, written.location, {}, builtinNamed("point")};
        std::ranges::transform(written.parts, std::back_inserter(points.operands),
                               [&](const Syntax& part) { return converted(value(part), {Kind::Vec3}); });
        return points;
    }

    Code prefix(const Syntax& written) const {
        if (written.text == "not") {
            return codeOf(Op::Not, {Kind::Bool}, written.location, converted(value(written.parts[0]), {Kind::Bool}));
        }
        const bool points = written.text == "&";
        Code operand = points ? place(written.parts[0]) : value(written.parts[0]);
        const Type type = operand.type;
        if (points ? type.kind == Kind::Pointer : !isNumber(type.kind) && !isVector(type.kind)) {
            throw InputError(written.location, fmt::format("`{}` cannot take {}", written.text, type.name()),
                             points ? "it is a pointer already: leave out `&`" : "");
        }
        return codeOf(points ? Op::AddressOf : Op::Negate, points ? Type{Kind::Pointer, {type}} : type,
                      written.location, std::move(operand));
    }

    /// What the N, R or V of a signature means in one call.
    static Type genericType(std::string_view signature, std::vector<Code>& arguments) {
        const std::size_t count = std::min(signature.find_first_not_of("NRV"), arguments.size());
        if (count == 0) {
            return {};
        }
        Type common = unify(std::span(arguments).first(count));
        if (signature[0] == 'V') {
            return isVector(common.kind) ? common : Type{Kind::Vec3};
        }
        return common.kind == Kind::F64 || (signature[0] == 'N' && isInteger(common.kind)) ? common : Type{Kind::F32};
    }

    Code call(const Syntax& written) const {
        const Symbol* symbol = symbolOf(written.parts[0]);
        const Builtin* builtin =
            symbol != nullptr && symbol->value.op == Op::Builtin ? &builtins()[symbol->value.slot] : nullptr;
        Code called = builtin != nullptr ? symbol->value : value(written.parts[0]);
        if (builtin == nullptr && called.type.kind != Kind::Function) {
            throw InputError(written.location,
                             fmt::format("`{}` is {}, not a function", written.parts[0].text, called.type.name()));
        }
        const std::size_t count = (builtin != nullptr ? builtin->signature.size() : called.type.parts.size()) - 1;
        if (written.parts.size() - 1 != count) {
            throw InputError(written.location,
                             fmt::format("`{}` takes {} argument{}, not {}", written.parts[0].text, count,
                                         count == 1 ? "" : "s", written.parts.size() - 1),
                             builtin != nullptr ? fmt::format("call it as `{}({})`", builtin->name, builtin->parameters)
                                                : "it is " + called.type.name());
        }
        std::vector<Code> arguments;
        std::transform(written.parts.begin() + 1, written.parts.end(), std::back_inserter(arguments),
                       [&](const Syntax& part) { return value(part); });
        std::vector<Type> types = called.type.parts;
        if (builtin != nullptr) {
            std::ranges::transform(builtin->signature, std::back_inserter(types),
                                   [generic = genericType(builtin->signature, arguments)](char letter) {
                                       return letter == 'N' || letter == 'R' || letter == 'V' ? generic
                                                                                              : typeOfLetter(letter);
                                   });
        }
        Code result{builtin != nullptr ? Op::Builtin : Op::Call, types.back(), written.location, {}, called.slot};
        if (builtin == nullptr) {
            result.operands.push_back(std::move(called));
        }
        for (std::size_t at = 0; at < count; ++at) {
            result.operands.push_back(converted(std::move(arguments[at]), types[at]));
        }
        return result;
    }

    const Scope* scope_;
};

}  // namespace

Code checkValue(const Syntax& expression, const Scope& scope) { return Checker(scope).value(expression); }
Code checkPlace(const Syntax& expression, const Scope& scope) { return Checker(scope).place(expression); }

}  // namespace kiln::graphs::recipe
