#include "recipe/compiler.h"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "procgraph/workspace.h"
#include "recipe/expressions.h"
#include "recipe/library.h"
#include "recipe/statements.h"
#include "recipe/typing.h"
#include "text/suggest.h"

namespace kiln::graphs::recipe {
namespace {

using Form = Syntax::Kind;
using SymbolsPtr = std::shared_ptr<const Symbols>;

Symbol constant(Kind kind, double number) { return {{Op::Constant, {kind}, {}, {}, 0, number}}; }

/// The empty name gives what needs no import.
SymbolsPtr builtinModule(std::string_view name) {
    Symbols symbols;
    for (std::size_t slot = 0; slot < builtins().size(); ++slot) {
        if (builtins()[slot].module == (name == "core:vec2" ? "core:vec3" : name)) {
            symbols[std::string(builtins()[slot].name)] = {{Op::Builtin, {}, {}, {}, slot}};
        }
    }
    if (name.empty()) {
        symbols.insert({{"true", constant(Kind::Bool, 1)}, {"false", constant(Kind::Bool, 0)}});
    } else if (name == "std:math") {
        symbols.insert({{"pi", constant(Kind::AnyFloat, std::numbers::pi)},
                        {"tau", constant(Kind::AnyFloat, 2 * std::numbers::pi)},
                        {"e", constant(Kind::AnyFloat, std::numbers::e)}});
    }
    return std::make_shared<const Symbols>(std::move(symbols));
}

class Compiler {
public:
    explicit Compiler(Workspace& workspace) : workspace_(&workspace) {}

    Program compile(const SourcePtr& source) {
        readFile(source, true);
        diagnostics_.sort();
        diagnostics_.throwIfFailed();
        std::set<std::string> values;
        std::ranges::for_each(program_.functions,
                              [&](const Function& function) { findMaterials(function.body, values); });
        std::ranges::for_each(program_.globals, [&](const Code& global) { findMaterials(global, values); });
        if (program_.computesMaterials) {
            std::erase_if(values, [](const std::string& name) {
                return !Diagnostics().collect([&] { checkMaterial(name, {}); });
            });
            program_.materials.merge(values);
        }
        return std::move(program_);
    }

private:
    SymbolsPtr moduleFor(const Syntax& import) {
        const std::string& path = import.text;
        if (std::ranges::count(moduleNames(), path) > 0) {
            return builtinModule(path);
        }
        if (path.starts_with("core:") || path.starts_with("std:")) {
            throw InputError(import.location,
                             path == "core:entity" ? "`core:entity` needs an engine's world, and a recipe has none"
                                                   : fmt::format("there is no module `{}`", path),
                             suggestFrom(path, moduleNames(), "modules"));
        }
        const SourcePtr source = workspace_->text(
            pathFrom(*import.location.file, hasExtension(path, ".evox") ? path : path + ".evox"), import.location);
        if (files_.contains(source) && !files_.at(source)) {
            throw InputError(import.location, fmt::format("`{}` imports itself, through this file", path),
                             "move what both need into a third");
        }
        if (std::ranges::count_if(files_, [](const auto& file) { return !file.second; }) > deepestCalls) {
            throw InputError(import.location,
                             fmt::format("imports are nested too deeply: the limit is {}", deepestCalls));
        }
        return files_.contains(source) ? files_.at(source) : readFile(source, false);
    }

    SymbolsPtr readFile(const SourcePtr& source, bool isRecipe) {
        files_[source] = nullptr;
        const ParsedFile file = parse(source);
        program_.spelling += fmt::format("{}:{}", file.spelling.size(), file.spelling);
        const auto own = std::make_shared<Symbols>();
        Symbols aliases;
        std::vector<SymbolsPtr> opened{builtinModule("")};
        const auto forEach = [&](Form first, Form last, const auto& step) {
            for (const Syntax& declaration : file.declarations) {
                if (declaration.kind >= first && declaration.kind <= last) {
                    diagnostics_.collect([&] { step(declaration); });
                }
            }
            diagnostics_.throwIfFailed();
        };
        forEach(Form::Import, Form::Import, [&](const Syntax& import) {
            const SymbolsPtr module = moduleFor(import);
            const std::string stem =
                std::filesystem::path(import.text.substr(import.text.find(':') + 1)).stem().string();
            aliases[import.parts[0] ? import.parts[0].text : stem].members = module;
            opened.insert(opened.begin(), import.parts[0] ? 0 : 1, module);
        });
        Scope scope{&program_, {own.get()}, {}};
        std::ranges::transform(opened, std::back_inserter(scope.outer), &SymbolsPtr::get);
        scope.outer.push_back(&aliases);

        std::size_t next = program_.functions.size();
        forEach(Form::Function, Form::Function,
                [&](const Syntax& function) { declare(function, *own, isRecipe && function.text == "main"); });
        forEach(Form::Var, Form::Comptime, [&](const Syntax& global) {
            program_.globals.push_back(checkVariable(global, scope, Op::Global, program_.globals.size(), *own));
        });
        if (isRecipe) {
            const auto main = std::ranges::find_if(
                file.declarations, [](const Syntax& any) { return any.kind == Form::Function && any.text == "main"; });
            diagnostics_.collect(
                [&] { readMain(main != file.declarations.end() ? *main : Syntax{.location = {source, 0}}, scope); });
        }
        forEach(Form::Function, Form::Function,
                [&](const Syntax& function) { checkBody(function, program_.functions[next++], scope, diagnostics_); });
        return files_[source] = own;
    }

    void declare(const Syntax& written, Symbols& symbols, bool isMain) {
        Syntax type{Form::FunctionType, written.location};
        for (const Syntax& parameter : std::span(written.parts).first(written.parts.size() - 2)) {
            if (parameter.parts[1] && !isMain) {
                throw InputError(parameter.parts[1].location, "only the parameters of `main` can have defaults");
            }
            type.parts.push_back(parameter.parts[0]);
        }
        type.parts.push_back(written.parts[written.parts.size() - 2]);
        Symbol symbol = constant(Kind::Function, static_cast<double>(program_.functions.size()));
        symbol.value.type = typeOf(type);
        program_.main = isMain ? program_.functions.size() : program_.main;
        program_.functions.push_back({written.text, symbol.value.type});
        define(written, std::move(symbol), symbols);
    }

    void readMain(const Syntax& main, const Scope& scope) {
        if (!main || program_.functions[program_.main].type.parts.back().kind != Kind::Mesh) {
            throw InputError(main.location, main ? "`main` must return a Mesh" : "the recipe has no `main`",
                             "write `fn main() : Mesh { ... }`");
        }
        for (const Syntax& parameter : std::span(main.parts).first(main.parts.size() - 2)) {
            program_.inputs.push_back(inputFor(parameter, scope));
        }
    }

    PortSpec inputFor(const Syntax& parameter, const Scope& scope) const {
        const Type type = typeOf(parameter.parts[0]);
        if (type.kind == Kind::Void || type.kind > Kind::Vec3) {
            throw InputError(parameter.location, fmt::format("an input cannot be {}", type.name()),
                             "`main` takes numbers, bools, strings and vectors");
        }
        PortSpec input = type.kind == Kind::String
                             ? PortSpec{parameter.text, PortType::Text}
                             : port::number(parameter.text,
                                            type.kind == Kind::Bool ? graphs::Type::Bool
                                            : isInteger(type.kind)  ? graphs::Type::Int
                                                                    : floatsOfWidth(widthOf(type.kind)),
                                            "");
        input.declared = parameter.location;
        input.min = type.kind == Kind::U32 ? std::optional(0.0) : std::nullopt;
        if (parameter.parts[1]) {
            const Code value = folded(converted(checkValue(parameter.parts[1], scope), type));
            std::vector<double> numbers;
            for (const Code& part : value.op == Op::Vector ? std::span(value.operands) : std::span(&value, 1)) {
                if (part.op != Op::Constant || (isInteger(type.kind) && part.number > INT32_MAX)) {
                    throw InputError(part.location, "a default must be a constant that fits an i32 or f32",
                                     "write a number, or arithmetic on `comptime` values");
                }
                numbers.push_back(part.number);
            }
            input.required = false;
            input.defaultValue =
                type.kind == Kind::String ? Constant::ofText(textOf(value)) : Constant::of(input.number, numbers);
            input.check(*input.defaultValue, value.location);
        }
        return input;
    }

    const std::string& textOf(const Code& text) const {
        return program_.strings[static_cast<std::size_t>(text.number)];
    }

    /// `values` gets the strings that are more than compared.
    void findMaterials(const Code& code, std::set<std::string>& values) {
        if (code.op == Op::Builtin && builtins()[code.slot].name == "withMaterial") {
            const Code& name = code.operands[1];
            program_.computesMaterials = program_.computesMaterials || name.op != Op::Constant;
            if (name.op == Op::Constant) {
                checkMaterial(textOf(name), name.location);
                program_.materials.insert(textOf(name));
            }
        }
        for (const Code& operand : code.operands) {
            if (operand.op == Op::Constant && operand.type.kind == Kind::String && code.op != Op::Equal &&
                code.op != Op::Unequal) {
                values.insert(textOf(operand));
            }
            findMaterials(operand, values);
        }
    }

    Workspace* workspace_;
    Program program_;
    Diagnostics diagnostics_;
    std::map<SourcePtr, SymbolsPtr> files_;  ///< Null while a file is being read.
};

}  // namespace

Program compile(const SourcePtr& source, Workspace& workspace) { return Compiler(workspace).compile(source); }

}  // namespace kiln::graphs::recipe
