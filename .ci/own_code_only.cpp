// A clang-tidy plugin that keeps its checks out of system headers. Findings there are never shown, yet looking for
// them takes most of its time.
#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang-tidy/ClangTidyModuleRegistry.h>

namespace {

namespace matchers = clang::ast_matchers;
namespace tidy = clang::tidy;

class OwnCodeOnly : public tidy::ClangTidyCheck {
public:
    using ClangTidyCheck::ClangTidyCheck;

    void registerMatchers(matchers::MatchFinder* finder) override {
        finder->addMatcher(matchers::translationUnitDecl(), this);
    }

    /// The translation unit is matched before anything in it is visited.
    void check(const matchers::MatchFinder::MatchResult& result) override {
        std::vector<clang::Decl*> own;
        for (clang::Decl* declaration : result.Context->getTranslationUnitDecl()->decls()) {
            if (!result.SourceManager->isInSystemHeader(declaration->getLocation())) {
                own.push_back(declaration);
            }
        }
        result.Context->setTraversalScope(own);
    }
};

class Module : public tidy::ClangTidyModule {
public:
    void addCheckFactories(tidy::ClangTidyCheckFactories& factories) override {
        factories.registerCheck<OwnCodeOnly>("kiln-own-code-only");
    }
};

const tidy::ClangTidyModuleRegistry::Add<Module> registration("kiln", "Keeps checks out of system headers.");

}  // namespace
