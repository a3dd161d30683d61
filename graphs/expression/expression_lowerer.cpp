#include "expression/expression_lowerer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numbers>

#include "expression/functions.h"
#include "text/suggest.h"

namespace kiln::graphs {
namespace {

using Kind = Expr::Kind;

constexpr std::array readOnlyNames{"index", "count", "time", "frame", "dt", "pi"};
constexpr std::size_t mostSteps = 1'000'000;

bool anyUnknown(const std::vector<Operand>& operands) {
    return std::ranges::any_of(operands, [](const Operand& operand) { return operand.is(Operand::Kind::Unknown); });
}

Operand defaultOf(TapeBuilder& tape, const StandardAttribute& standard) {
    Operand operand{Operand::Kind::Number, standard.type};
    std::ranges::transform(standard.defaults, operand.regs.begin(), [&](float value) { return tape.real(value); });
    return operand;
}

void expectArguments(const Expr& call, std::size_t fewest, std::size_t most, std::string_view parameters) {
    const std::size_t given = call.operands.size();
    if (given < fewest || given > most) {
        throw TypeError(fmt::format("`{}` cannot take {} argument{}", call.text, given, given == 1 ? "" : "s"),
                        fmt::format("it is `{}({})`", call.text, parameters));
    }
}

}  // namespace

bool ExpressionLowerer::isReadOnly(std::string_view name) {
    return std::ranges::find(readOnlyNames, name) != readOnlyNames.end();
}

Operand ExpressionLowerer::lower(const Expr& expr) {
    // One level of brackets can hold an operator of every precedence.
    if (++depth_ > 5 * deepestNesting || expanding_.size() > deepestNesting) {
        throw InputError(expr.location,
                         fmt::format("definitions are nested too deeply: the limit is {}", deepestNesting));
    }
    if (++steps_ > mostSteps || tape.size() > mostSteps || tape.emitted() > 10 * mostSteps) {
        throw InputError(expr.location,
                         "the code is too large once its functions are expanded: the limit is 1,000,000 operations");
    }
    Operand result = checked(expr.location, [&] { return dispatch(expr); });
    --depth_;
    return result;
}

Operand ExpressionLowerer::dispatch(const Expr& expr) {
    switch (expr.kind) {
        case Kind::Invalid: return {};
        case Kind::Int:
            return Operand::scalar(Type::Int, tape.emit(Op::Constant, {}, static_cast<std::uint32_t>(expr.number)));
        case Kind::Float: return Operand::scalar(Type::Float, tape.real(static_cast<float>(expr.number)));
        case Kind::Bool: return Operand::scalar(Type::Bool, tape.integer(static_cast<std::int32_t>(expr.number)));
        case Kind::Text: return {Operand::Kind::Text, Type::Float, {}, expr.text};
        case Kind::Name: return name(expr);
        case Kind::Input: return input(expr);
        case Kind::Chain: return chain(expr);
        case Kind::Node:
            if (!expanding_.empty() && expanding_.back()->inModule) {
                throw TypeError("a module cannot name a node", "pass the node to the function as an argument");
            }
            return node("@" + expr.text, expr.location);
        default: break;
    }
    if (expr.kind == Kind::Member && namesParent(expr.operands[0])) {
        return parentAttribute(expr.text);
    }
    std::vector<Operand> operands;
    operands.reserve(expr.operands.size());
    for (const Expr& operand : expr.operands) {
        operands.push_back(lower(operand));
    }
    if (expr.kind == Kind::Call) {
        return call(expr, operands);
    }
    return anyUnknown(operands) ? Operand() : combine(expr, operands);
}

Operand ExpressionLowerer::combine(const Expr& expr, const std::vector<Operand>& operands) {
    switch (expr.kind) {
        case Kind::Member: return member(operands[0], expr.text);
        case Kind::Index: return pick(tape, operands[0], intOf(tape, operands[1]));
        case Kind::Prefix: return applyPrefix(tape, expr.text, operands[0]);
        case Kind::Choice:
            return select(tape, convert(tape, operands[0], Type::Bool).regs[0], operands[1], operands[2]);
        case Kind::Vector: {
            std::vector<Real> components;
            components.reserve(operands.size());
            for (const Operand& operand : operands) {
                components.push_back(floatsOf(tape, operand, 1)[0]);
            }
            return Operand::of(components);
        }
        default:
            if (operands.empty()) {
                throw TypeError("a list needs at least one item");
            }
            const int depth = std::ranges::max(operands, {}, &Operand::depth).depth + 1;
            if (depth > deepestNesting) {
                throw TypeError(fmt::format("lists are nested too deeply: the limit is {}", deepestNesting));
            }
            return {.kind = Operand::Kind::List,
                    .items = std::make_shared<const std::vector<Operand>>(operands),
                    .depth = static_cast<std::uint8_t>(depth)};
    }
}

Operand ExpressionLowerer::chain(const Expr& expr) {
    Operand left = lower(expr.operands[0]);
    for (const Expr& link : std::span(expr.operands).subspan(1)) {
        const Operand right = lower(link.operands[0]);
        left = anyUnknown({left, right})
                   ? Operand()
                   : checked(link.location, [&] { return applyOperator(tape, link.text, left, right); });
    }
    return left;
}

const Statement* ExpressionLowerer::findDefinition(const std::string& name) const {
    const auto found = environment_->definitions->find(name);
    const bool inModule = !expanding_.empty() && expanding_.back()->inModule;
    return found == environment_->definitions->end() || (inModule && !found->second.inModule) ? nullptr
                                                                                              : &found->second;
}

Operand ExpressionLowerer::load(Slot::Kind kind, const std::string& name, Type type) {
    Operand operand{Operand::Kind::Number, type};
    for (std::size_t component = 0; component < widthOf(type); ++component) {
        operand.regs.at(component) = tape.load({kind, name, component});
    }
    return operand;
}

Operand ExpressionLowerer::name(const Expr& expr) {
    if (const auto local = locals.find(expr.text); local != locals.end()) {
        return local->second;
    }
    if (const Statement* definition = findDefinition(expr.text);
        definition != nullptr && definition->kind == Statement::Kind::Let) {
        return expand(*definition, {});
    }
    if (auto value = builtinValue(expr.text)) {
        return *value;
    }
    if (auto value = expanding_.empty() ? attribute(expr.text) : std::nullopt) {
        return *value;
    }
    failUnknownName(expr.text);
}

std::optional<Operand> ExpressionLowerer::builtinValue(const std::string& name) {
    if (name == "pi") {
        return Operand::scalar(Type::Float, tape.real(std::numbers::pi_v<float>));
    }
    if ((name == "index" || name == "count") && (environment_->attributes != nullptr || environment_->hasIndex)) {
        usage.index = true;
        return load(name == "index" ? Slot::Kind::Index : Slot::Kind::Count, "", Type::Int);
    }
    if (name != "time" && name != "frame" && name != "dt") {
        return std::nullopt;
    }
    (name == "dt" ? usage.dt : usage.time) = true;
    if (name == "frame") {
        return load(Slot::Kind::Frame, "", Type::Int);
    }
    return load(name == "dt" ? Slot::Kind::Dt : Slot::Kind::Time, "", Type::Float);
}

std::optional<Operand> ExpressionLowerer::attribute(const std::string& name) {
    const AttributeTypes* attributes = environment_->attributes;
    if (attributes == nullptr) {
        return std::nullopt;
    }
    if (const auto write = written.find(name); write != written.end()) {
        return write->second;
    }
    const auto known = attributes->types.find(name);
    if (known != attributes->types.end() && known->second) {
        return load(Slot::Kind::Attribute, name, *known->second);
    }
    if (name == "id") {
        return load(Slot::Kind::Index, "", Type::Int);
    }
    if (const auto velocity = name == "tail" ? attribute("velocity") : std::nullopt;
        velocity && velocity->is(Type::Vec3)) {
        return applyOperator(tape, "/", *velocity, Operand::scalar(Type::Float, tape.real(-60)));
    }
    if (const StandardAttribute* standard = findStandardAttribute(name)) {
        return defaultOf(tape, *standard);
    }
    return known != attributes->types.end() || attributes->open ? std::optional(Operand()) : std::nullopt;
}

bool ExpressionLowerer::namesParent(const Expr& expr) const {
    return expr.kind == Kind::Name && expr.text == "parent" && expanding_.empty() && !locals.contains(expr.text) &&
           environment_->attributes != nullptr && environment_->attributes->types.contains("parent.position");
}

Operand ExpressionLowerer::parentAttribute(const std::string& name) {
    if (const auto own = attribute(std::string(parentPrefix) + name); own && own->is(Operand::Kind::Number)) {
        return *own;
    }
    const StandardAttribute* standard = findStandardAttribute(name);
    const AttributeTypes& known = *environment_->attributes;
    if (standard != nullptr) {
        return defaultOf(tape, *standard);
    }
    if (known.open || known.types.contains(std::string(parentPrefix) + name)) {
        return {};
    }
    std::vector<std::string> candidates = namesIn(standardAttributes());
    for (const auto& [other, type] : known.types) {
        if (other.starts_with(parentPrefix)) {
            candidates.push_back(other.substr(parentPrefix.size()));
        }
    }
    throw TypeError(fmt::format("`parent` has no attribute `{}`", name), didYouMean(name, candidates));
}

void ExpressionLowerer::failUnknownName(const std::string& name) const {
    const bool onElements = environment_->attributes != nullptr && expanding_.empty();
    const std::string message =
        fmt::format("there is no {} `{}` here", onElements ? "attribute or name" : "name", name);
    if (environment_->inputs->contains(name)) {
        throw TypeError(message, fmt::format("did you mean the input `${}`?", name));
    }
    if (name == "parent") {
        throw TypeError(message, "`parent.velocity` and the like are read in `birth`, where the node has a `from`");
    }
    if (!onElements && (findStandardAttribute(name) != nullptr || isReadOnly(name))) {
        throw TypeError(message, expanding_.empty()
                                     ? "this runs once, not on each element; attributes are read in `code`"
                                     : "a definition sees no attributes; pass it to a `fn` as an argument");
    }
    std::vector<std::string> candidates = namesIn(locals);
    const auto offer = [&](const auto& names) { candidates.insert(candidates.end(), names.begin(), names.end()); };
    if (onElements) {
        offer(namesIn(written));
        offer(namesIn(environment_->attributes->types));
        offer(namesIn(standardAttributes()));
    }
    offer(namesIn(*environment_->definitions));
    offer(readOnlyNames);
    const std::string near = didYouMean(name, candidates);
    throw TypeError(message, near.empty() && onElements ? "an attribute must be written before it is read" : near);
}

Operand ExpressionLowerer::input(const Expr& expr) {
    if (!expanding_.empty() && expanding_.back()->inModule) {
        throw TypeError("a module cannot read inputs", "pass the value to the function as an argument");
    }
    const auto found = environment_->inputs->find(expr.text);
    if (found == environment_->inputs->end()) {
        throw TypeError(fmt::format("there is no input `{}`", expr.text),
                        suggestFrom(expr.text, namesIn(*environment_->inputs), "inputs"));
    }
    const InputView& view = found->second;
    if (view.kind == InputView::Kind::Node) {
        return node("$" + expr.text, expr.location);
    }
    usage.inputs.insert(expr.text);
    if (view.kind == InputView::Kind::Text) {
        return {Operand::Kind::Text, Type::Float, {}, view.text, view.choices};
    }
    return view.kind == InputView::Kind::Number ? load(Slot::Kind::Input, expr.text, view.type) : Operand();
}

Operand ExpressionLowerer::call(const Expr& expr, const std::vector<Operand>& arguments) {
    if (const Statement* own = findDefinition(expr.text); own != nullptr && own->kind == Statement::Kind::Function) {
        if (own->value.kind == Kind::Invalid) {
            return {};
        }
        expectArguments(expr, own->parameters.size(), own->parameters.size(),
                        fmt::to_string(fmt::join(own->parameters, ", ")));
        return expand(*own, arguments);
    }
    const auto builtin = std::ranges::find(builtinFunctions(), expr.text, &Function::name);
    if (builtin == builtinFunctions().end()) {
        std::vector<std::string> candidates = namesIn(*environment_->definitions);
        std::ranges::move(namesIn(builtinFunctions()), std::back_inserter(candidates));
        const std::string near = didYouMean(expr.text == "lerp"     ? "Mix"
                                            : expr.text == "random" ? "Rand"
                                                                    : expr.text,
                                            candidates);
        throw TypeError(fmt::format("there is no function `{}`", expr.text),
                        near.empty() ? "`kiln nodes` lists the functions" : near);
    }
    expectArguments(expr, builtin->fewestArguments(), builtin->mostArguments(), builtin->parameters);
    return anyUnknown(arguments) ? Operand() : builtin->lower({&tape, arguments});
}

Operand ExpressionLowerer::expand(const Statement& definition, const std::vector<Operand>& arguments) {
    if (const auto first = std::ranges::find(expanding_, &definition); first != expanding_.end()) {
        std::string cycle;
        std::for_each(first, expanding_.end(), [&](const Statement* link) { cycle += link->name + " -> "; });
        throw TypeError(fmt::format("`{0}` is defined by itself: {1}{0}", definition.name, cycle),
                        "definitions cannot recurse");
    }
    std::string signature = definition.name;
    Names parameters;
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        const Operand& argument = parameters[definition.parameters[at]] = arguments[at];
        const auto& regs = argument.regs;
        signature += fmt::format(" {} {} {} {} {} {} {} {}:{}", static_cast<int>(argument.kind), nameOf(argument.type),
                                 regs[0], regs[1], regs[2], regs[3], static_cast<const void*>(argument.items.get()),
                                 argument.text.size(), argument.text);
    }
    if (const auto known = expansions_.find(signature); known != expansions_.end()) {
        return known->second;
    }
    heldArguments_.push_back(arguments);  // A signature tells lists apart by address, so they must stay alive.
    if (used_.insert(&definition).second) {
        usage.spelling += definition.spelling + (definition.inModule ? "in module;" : ";");
    }
    expanding_.push_back(&definition);
    locals.swap(parameters);
    Operand result = lower(definition.value);
    locals.swap(parameters);
    expanding_.pop_back();
    return expansions_[signature] = std::move(result);
}

Operand ExpressionLowerer::member(const Operand& owner, const std::string& name) {
    if (owner.is(Operand::Kind::Nearest) ||
        (owner.is(Type::Float) && (owner.sampled == Sampled::Terrain || owner.sampled == Sampled::Volume))) {
        return attributeAt(owner, name);
    }
    std::vector<Real> components;
    if (!owner.is(Operand::Kind::Bounds)) {
        const Operand vector = owner.is(Operand::Kind::Text) ? Operand::of(floatsOf(tape, owner)) : owner;
        for (const std::size_t component : swizzleOf(vector, name)) {
            components.push_back({&tape, vector.regs.at(component)});
        }
        return Operand::of(components);
    }
    const std::vector<std::string> parts{"min", "max", "size", "center"};
    if (std::ranges::find(parts, name) == parts.end()) {
        throw TypeError(fmt::format("a box has no `.{}`", name), suggestFrom(name, parts, "parts"));
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const Real low{&tape, tape.read({NodeRead::Kind::BoundsMin, owner.text, "", axis}, {})};
        const Real high{&tape, tape.read({NodeRead::Kind::BoundsMax, owner.text, "", axis}, {})};
        components.push_back(name == "min"    ? low
                             : name == "max"  ? high
                             : name == "size" ? high - low
                                              : (low + high) * 0.5F);
    }
    return Operand::of(components);
}

Operand ExpressionLowerer::node(const std::string& name, const Location& location) {
    usage.nodes.push_back({name, location});
    return {.kind = Operand::Kind::Node, .text = name, .sampled = environment_->attributesOfNode(name).sampled};
}

Operand ExpressionLowerer::attributeAt(const Operand& place, const std::string& name) {
    const AttributeTypes attributes = environment_->attributesOfNode(place.text);
    const auto known = attributes.types.find(name);
    const StandardAttribute* standard = findStandardAttribute(name);
    if (standard == nullptr && known == attributes.types.end() && !attributes.open) {
        std::vector<std::string> candidates = namesIn(attributes.types);
        std::ranges::move(namesIn(standardAttributes()), std::back_inserter(candidates));
        throw TypeError(fmt::format("`{}` has no attribute `{}`", place.text, name), didYouMean(name, candidates));
    }
    if (standard == nullptr && (known == attributes.types.end() || !known->second)) {
        return {};
    }
    Operand result{Operand::Kind::Number, standard != nullptr ? standard->type : known->second.value_or(Type::Float)};
    for (std::size_t component = 0; component < result.width(); ++component) {
        const auto& regs = place.regs;
        result.regs.at(component) =
            place.is(Operand::Kind::Nearest)
                ? tape.read({NodeRead::Kind::Attribute, place.text, name, component}, {regs[0], regs[1], regs[2]})
            : place.sampled == Sampled::Volume
                ? tape.read({NodeRead::Kind::Sample, place.text, name, component}, {regs[1], regs[2], regs[3]})
                : tape.read({NodeRead::Kind::Sample, place.text, name, component}, {regs[1], regs[2]});
    }
    return result;
}

}  // namespace kiln::graphs
