#pragma once

#include "expression/lower.h"
#include "expression/operand.h"

namespace kiln::graphs {

/// Turns expressions into tape instructions, checking names and types and inlining definitions as it goes.
class ExpressionLowerer {
public:
    using Names = std::map<std::string, Operand, std::less<>>;

    ExpressionLowerer(const Environment& environment, Diagnostics& diagnostics)
        : environment_(&environment), diagnostics_(&diagnostics) {}

    /// An error is reported and gives an Unknown operand.
    Operand lower(const Expr& expr);
    Operand expand(const Statement& definition, const std::vector<Operand>& arguments);
    /// The attribute as it stands after the writes so far, or nothing if it does not exist.
    std::optional<Operand> attribute(const std::string& name);
    static bool isReadOnly(std::string_view name);

    /// Runs `step`, and reports at `location` the TypeError that it may throw.
    template <class Step>
    Operand checked(const Location& location, const Step& step) {
        try {
            return step();
        } catch (const TypeError& error) {
            diagnostics_->error(location, error.what(), error.suggestion);
            return {};
        }
    }

    [[noreturn]] void failUnknownName(const std::string& name) const;

    TapeBuilder tape;
    Usage usage;
    Names locals;
    Names written;

private:
    Operand dispatch(const Expr& expr);
    Operand combine(const Expr& expr, const std::vector<Operand>& operands);
    Operand chain(const Expr& expr);
    Operand name(const Expr& expr);
    std::optional<Operand> builtinValue(const std::string& name);
    bool namesParent(const Expr& expr) const;
    Operand parentAttribute(const std::string& name);
    Operand input(const Expr& expr);
    Operand call(const Expr& expr, const std::vector<Operand>& arguments);
    Operand member(const Operand& owner, const std::string& name);
    Operand node(const std::string& written, const Location& location);
    Operand attributeAt(const Operand& place, const std::string& name);
    const Statement* findDefinition(const std::string& name) const;
    Operand load(Slot::Kind kind, const std::string& name, Type type);

    const Environment* environment_;
    Diagnostics* diagnostics_;
    std::vector<const Statement*> expanding_;
    std::set<const Statement*> used_;
    std::map<std::string, Operand> expansions_;
    std::vector<std::vector<Operand>> heldArguments_;
    int depth_ = 0;
    std::size_t steps_ = 0;
};

}  // namespace kiln::graphs
