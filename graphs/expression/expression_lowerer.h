// Turns expressions into tape instructions. It checks names and types, and inlines definitions, as it goes.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "expression/lower.h"
#include "expression/operand.h"

namespace kiln::graphs {

using NamedOperands = std::map<std::string, Operand, std::less<>>;

/// Whether the language itself gives the name a value, as it does `time` and `pi`.
bool isBuiltinValueName(std::string_view name);

class ExpressionLowerer {
public:
    ExpressionLowerer(const Environment& environment, Diagnostics& diagnostics)
        : environment_(&environment), diagnostics_(&diagnostics) {}

    /// A wrong name or type is reported and gives an Unknown operand. Code that passes a limit throws InputError.
    Operand lower(const Expr& expr);
    /// Inlines a `let` or a `fn` of the graph or of a module.
    Operand expand(const Statement& definition, const std::vector<Operand>& arguments);
    /// The attribute as it stands after the writes so far, or nothing if it does not exist.
    std::optional<Operand> findAttribute(const std::string& name);

    void report(const Location& location, const TypeError& error);
    /// Throws TypeError.
    [[noreturn]] void failUnknownName(const std::string& name) const;

    TapeBuilder tape;
    Usage usage;
    NamedOperands locals;
    NamedOperands writtenAttributes;

private:
    void checkLimits(const Location& location) const;
    Operand lowerByKind(const Expr& expr);
    Operand lowerCompound(const Expr& expr);
    Operand lowerChain(const Expr& expr);
    Operand lowerName(const std::string& name);
    Operand lowerInput(const Expr& expr);
    Operand lowerNode(const Expr& expr);
    Operand lowerParentAttribute(const std::string& name);
    Operand lowerCall(const Expr& expr, const std::vector<Operand>& arguments);

    std::optional<Operand> findBuiltinValue(const std::string& name);
    const Statement* findDefinition(const std::string& name, Statement::Kind kind) const;
    Operand useNode(const std::string& written, const Location& location);
    Operand load(Slot::Kind kind, Type type, const std::string& name = {});

    bool isInDefinition() const { return !expanding_.empty(); }
    bool isInModule() const { return isInDefinition() && expanding_.back()->inModule; }
    bool seesAttributes() const { return environment_->attributes != nullptr && !isInDefinition(); }
    bool namesParent(const Expr& expr) const;
    void rejectRecursion(const Statement& definition) const;
    [[noreturn]] void failUnknownFunction(const std::string& name) const;

    const Environment* environment_;
    Diagnostics* diagnostics_;
    std::vector<const Statement*> expanding_;  ///< The definitions that are being inlined, outermost first.
    std::set<const Statement*> usedDefinitions_;
    std::map<std::string, Operand> expansions_;  ///< Earlier results of `expand`, by definition and arguments.
    std::vector<std::vector<Operand>> argumentsKeptAlive_;
    int depth_ = 0;
    std::size_t loweredCount_ = 0;
};

}  // namespace kiln::graphs
