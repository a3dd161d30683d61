#include "expression/operand.h"

#include <fmt/core.h>

#include <algorithm>

namespace kiln::graphs {

Operand Operand::of(const std::vector<Real>& components) {
    Operand operand{Kind::Number, floatsOfWidth(components.size())};
    std::ranges::transform(components, operand.regs.begin(), &Real::reg);
    return operand;
}

std::string withArticle(Type type) { return fmt::format("{} {}", type == Type::Int ? "an" : "a", nameOf(type)); }

std::string Operand::describe() const {
    switch (kind) {
        case Kind::Number: return withArticle(type);
        case Kind::Text: return fmt::format("the text '{}'", text);
        case Kind::List: return "a list";
        case Kind::Nearest: return "what `nearest` found";
        case Kind::Bounds: return "a box";
        default: return fmt::format("the node value `{}`", text);
    }
}

std::vector<Real> floatsOf(TapeBuilder& tape, const Operand& operand) {
    std::vector<Real> components;
    if (const auto color = operand.is(Operand::Kind::Text) ? parseColor(operand.text) : std::nullopt) {
        for (const float channel : *color) {
            components.push_back({&tape, tape.real(channel)});
        }
    } else if (operand.is(Type::Int)) {
        components.push_back({&tape, tape.emit(Op::ToFloat, {operand.regs[0]})});
    } else if (operand.is(Operand::Kind::Number) && isFloating(operand.type)) {
        for (std::size_t component = 0; component < operand.width(); ++component) {
            components.push_back({&tape, operand.regs.at(component)});
        }
    } else {
        constexpr std::array hints{"",
                                   "write `float(...)` to turn a bool into 0 or 1",
                                   "a colour is written '#rrggbb'",
                                   "a vector is written `vec3(x, y, z)`; a list takes `[i]`, `len` and `ramp`",
                                   "code reads a node through `sample`, `nearest` or `bounds`",
                                   "name an attribute, as in `.position`",
                                   "take its `.min`, `.max`, `.size` or `.center`"};
        throw TypeError(fmt::format("expected a number, not {}", operand.describe()),
                        hints.at(static_cast<std::size_t>(operand.kind)));
    }
    return components;
}

std::vector<Real> floatsOf(TapeBuilder& tape, const Operand& operand, std::size_t width) {
    std::vector<Real> components = floatsOf(tape, operand);
    if (components.size() == 1) {
        components.resize(width, Real(components.front()));
    }
    if (components.size() != width) {
        throw TypeError(fmt::format("expected {}, not {}", withArticle(floatsOfWidth(width)),
                                    withArticle(floatsOfWidth(components.size()))),
                        components.size() > width
                            ? fmt::format("pick components, as in `.{}`", std::string("xyz", width))
                            : fmt::format("add the missing components with `vec{}(...)`", width));
    }
    return components;
}

Reg intOf(TapeBuilder& tape, const Operand& operand) {
    return operand.is(Type::Int) || operand.is(Type::Bool) ? operand.regs[0]
                                                           : floatsOf(tape, operand, 1)[0].apply(Op::ToInt).reg;
}

Operand convert(TapeBuilder& tape, const Operand& operand, Type type) {
    if (operand.is(type)) {
        return operand;
    }
    if (type == Type::Bool) {
        throw TypeError(fmt::format("expected a bool, not {}", operand.describe()), "compare it, as in `x > 0`");
    }
    if (type == Type::Int) {
        return Operand::scalar(type, intOf(tape, operand));
    }
    return Operand::of(
        floatsOf(tape, operand.is(Type::Bool) ? Operand::scalar(Type::Int, operand.regs[0]) : operand, widthOf(type)));
}

Operand componentwise(TapeBuilder& tape, const std::vector<Operand>& operands, Real (*formula)(const Real*)) {
    std::vector<std::vector<Real>> all;
    std::size_t width = 1;
    for (const Operand& operand : operands) {
        const std::size_t own = all.emplace_back(floatsOf(tape, operand)).size();
        if (own != 1 && width != 1 && own != width) {
            throw TypeError(fmt::format("cannot combine a vec{} with a vec{}", width, own),
                            "pick components, as in `.xz` or `.rgb`");
        }
        width = std::max(width, own);
    }
    std::vector<Real> results;
    std::vector<Real> row;
    for (std::size_t component = 0; component < width; ++component) {
        row.clear();
        for (const auto& components : all) {
            row.push_back(components[std::min(component, components.size() - 1)]);
        }
        results.push_back(formula(row.data()));
    }
    return Operand::of(results);
}

Operand select(TapeBuilder& tape, Reg condition, const Operand& then, const Operand& otherwise) {
    if (then.is(Operand::Kind::Number) && otherwise.is(then.type) && !isFloating(then.type)) {
        return Operand::scalar(then.type, tape.emit(Op::Select, {condition, then.regs[0], otherwise.regs[0]}));
    }
    return componentwise(tape, {Operand::scalar(Type::Float, condition), then, otherwise}, [](const Real* x) {
        return Real{x->tape, x->tape->emit(Op::Select, {x[0].reg, x[1].reg, x[2].reg})};
    });
}

Operand pick(TapeBuilder& tape, const Operand& list, Reg index) {
    std::vector<Operand> components;
    if (!list.is(Operand::Kind::List)) {
        for (const Real component : floatsOf(tape, list)) {
            components.push_back(Operand::of({component}));
        }
    }
    const std::vector<Operand>& items = list.is(Operand::Kind::List) ? *list.items : components;
    Operand picked = items.front();
    for (std::size_t at = 1; at < items.size(); ++at) {
        picked = select(tape, tape.emit(Op::IntLess, {index, tape.integer(static_cast<std::int32_t>(at))}), picked,
                        items[at]);
    }
    return picked;
}

std::vector<std::size_t> swizzleOf(const Operand& vector, std::string_view letters) {
    const std::size_t width = vector.is(Operand::Kind::Number) && vector.width() > 1 ? vector.width() : 0;
    for (const std::string_view names : {"xyzw", "rgba"}) {
        if (letters.size() <= 4 && letters.find_first_not_of(names.substr(0, width)) == std::string_view::npos) {
            std::vector<std::size_t> components;
            for (const char letter : letters) {
                components.push_back(names.find(letter));
            }
            return components;
        }
    }
    throw TypeError(fmt::format("{} has no `.{}`", vector.describe(), letters),
                    width > 0 ? fmt::format("use up to four of `{}` or of `{}`", std::string("xyzw", width),
                                            std::string("rgba", width))
                              : "only vectors have components");
}

}  // namespace kiln::graphs
