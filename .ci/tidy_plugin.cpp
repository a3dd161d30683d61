// A clang-tidy plugin. It adds a check for plain statements, and keeps all checks out of system headers.
#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang-tidy/ClangTidyModuleRegistry.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

namespace {

using namespace clang::ast_matchers;
namespace tidy = clang::tidy;

/// Findings in system headers are never shown, yet looking for them takes most of clang-tidy's time.
class OwnCodeOnly : public clang::ASTConsumer {
public:
    void HandleTranslationUnit(clang::ASTContext& context) override {
        std::vector<clang::Decl*> own;
        // `noload_decls` leaves the precompiled header, which holds only system headers, unread.
        for (clang::Decl* declaration : context.getTranslationUnitDecl()->noload_decls()) {
            if (!context.getSourceManager().isInSystemHeader(declaration->getLocation())) {
                own.push_back(declaration);
            }
        }
        context.setTraversalScope(own);
    }
};

/// Runs `OwnCodeOnly` before any check does.
class OwnCodeOnlyAction : public clang::PluginASTAction {
public:
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& /*compiler*/,
                                                          llvm::StringRef /*file*/) override {
        return std::make_unique<OwnCodeOnly>();
    }
    bool ParseArgs(const clang::CompilerInstance& /*compiler*/, const std::vector<std::string>& /*words*/) override {
        return true;
    }
    ActionType getActionType() override { return AddBeforeMainAction; }
};

/// Looks below an expression, but not into lambdas, whose statements stand on their own.
bool holdsChoice(const clang::Stmt& statement) {
    if (clang::isa<clang::LambdaExpr>(statement)) {
        return false;
    }
    for (const clang::Stmt* child : statement.children()) {
        if (child != nullptr && (clang::isa<clang::ConditionalOperator>(child) || holdsChoice(*child))) {
            return true;
        }
    }
    return false;
}

/// The rules of "Plain code" in docs/architecture.md that clang-tidy has no check for.
class PlainCode : public tidy::ClangTidyCheck {
public:
    using ClangTidyCheck::ClangTidyCheck;

    std::optional<clang::TraversalKind> getCheckTraversalKind() const override {
        return clang::TK_IgnoreUnlessSpelledInSource;
    }

    void registerMatchers(MatchFinder* finder) override {
        const auto assignment =
            anyOf(binaryOperator(isAssignmentOperator()), cxxOperatorCallExpr(isAssignmentOperator()));
        const auto user = anyOf(hasParent(expr()), hasParent(returnStmt()), hasParent(varDecl()));
        const auto unnamedFields =
            hasCanonicalType(hasDeclaration(namedDecl(hasAnyName("::std::pair", "::std::tuple"))));
        finder->addMatcher(conditionalOperator().bind("choice"), this);
        finder->addMatcher(expr(assignment, user).bind("assignment"), this);
        finder->addMatcher(binaryOperator(hasOperatorName(",")).bind("comma"), this);
        finder->addMatcher(declRefExpr(to(namedDecl(hasName("for_each")))).bind("for_each"), this);
        finder->addMatcher(functionDecl(returns(unnamedFields)).bind("function"), this);
    }

    void check(const MatchFinder::MatchResult& result) override {
        const BoundNodes& found = result.Nodes;
        if (const auto* choice = found.getNodeAs<clang::ConditionalOperator>("choice")) {
            checkChoice(*choice);
        }
        if (const auto* assignment = found.getNodeAs<clang::Expr>("assignment")) {
            diag(assignment->getExprLoc(), "an assignment is a statement of its own");
        }
        if (const auto* comma = found.getNodeAs<clang::Expr>("comma")) {
            diag(comma->getExprLoc(), "write two statements instead of the comma operator");
        }
        if (const auto* forEach = found.getNodeAs<clang::Expr>("for_each")) {
            diag(forEach->getExprLoc(), "write a loop as `for`");
        }
        if (const auto* function = found.getNodeAs<clang::FunctionDecl>("function")) {
            diag(function->getLocation(), "return a struct with named fields");
        }
    }

private:
    void checkChoice(const clang::ConditionalOperator& choice) {
        if (choice.getType()->isVoidType()) {
            diag(choice.getQuestionLoc(), "`?:` chooses between two values; write this as `if`");
        }
        if (holdsChoice(choice)) {
            diag(choice.getQuestionLoc(), "`?:` does not nest; write `if`, `switch` or a table");
        }
    }
};

class Module : public tidy::ClangTidyModule {
public:
    void addCheckFactories(tidy::ClangTidyCheckFactories& factories) override {
        factories.registerCheck<PlainCode>("kiln-plain-code");
    }
};

const tidy::ClangTidyModuleRegistry::Add<Module> checks("kiln", "Kiln's own checks.");
const clang::FrontendPluginRegistry::Add<OwnCodeOnlyAction> scope("kiln-own-code-only", "Skips system headers.");

}  // namespace
