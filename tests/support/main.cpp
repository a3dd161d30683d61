// Runs the tests, and then the Khronos validator over every GLB that any of them cooked.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>
#include <iostream>

#include "support/project.h"

namespace kiln::test {

const std::filesystem::path& modelsToValidate() {
    static const ScratchFolder folder;
    return folder.path;
}

namespace {

bool hasForbiddenSkip = false;

bool modelsAreValid() {
    if (std::filesystem::is_empty(modelsToValidate())) {
        return true;
    }
    if (!available("node -e 'require(\"gltf-validator\")'", "gltf-validator")) {
        return true;
    }

    const std::string validator = quotedSource("tests/support/validate.cjs");
    const Run run = shell("node " + validator + " .", modelsToValidate());
    std::cout << run.out << run.err;
    return run.status == 0;
}

}  // namespace

bool available(const std::string& probe, const std::string& tool) {
    if (shell(probe, ".").status == 0) {
        return true;
    }

    const bool maySkip = std::getenv("KILN_NO_SKIPS") == nullptr;
    const char* verdict = maySkip ? "SKIPPED" : "FAILED";
    std::cout << verdict << ": a test needs " << tool << "; see ./dev help\n";
    if (!maySkip) {
        hasForbiddenSkip = true;
    }
    return false;
}

}  // namespace kiln::test

// OpenVDB 10 leaks the node that it was reading when a file ends early.
// NOLINTNEXTLINE(bugprone-reserved-identifier): LeakSanitizer looks for this name.
extern "C" [[gnu::visibility("default")]] const char* __lsan_default_suppressions() { return "leak:::readTopology"; }

int main(int count, char** arguments) {
    try {
        const int status = doctest::Context(count, arguments).run();
        const bool modelsPassed = kiln::test::modelsAreValid();
        const bool passed = status == 0 && modelsPassed && !kiln::test::hasForbiddenSkip;
        return passed ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::exception& error) {
        std::cout << error.what() << "\n";
        return EXIT_FAILURE;
    }
}
