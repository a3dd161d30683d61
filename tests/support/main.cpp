// Runs the tests, and then the Khronos validator over every GLB that any of them cooked.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <iostream>

#include "support/project.h"

namespace kiln::test {

const std::filesystem::path& modelsToValidate() {
    static const ScratchFolder folder;
    return folder.path;
}

namespace {

bool skippedTooMuch = false;

bool modelsAreValid() {
    if (std::filesystem::is_empty(modelsToValidate()) ||
        !available("node -e 'require(\"gltf-validator\")'", "gltf-validator")) {
        return true;
    }
    const Run run = shell("node " + test::quoted(sourcePath("tests/support/validate.cjs")) + " .", modelsToValidate());
    std::cout << run.out << run.err;
    return run.status == 0;
}

}  // namespace

bool available(const std::string& probe, const std::string& tool) {
    if (shell(probe, ".").status == 0) {
        return true;
    }
    const bool allowed = std::getenv("KILN_NO_SKIPS") == nullptr;
    std::cout << (allowed ? "SKIPPED" : "FAILED") << ": a test needs " << tool << "; see ./dev help\n";
    skippedTooMuch = skippedTooMuch || !allowed;
    return false;
}

}  // namespace kiln::test

// OpenVDB 10 loses the node that it was reading when a file ends early.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("default")]] const char* __lsan_default_suppressions() { return "leak:::readTopology"; }

int main(int count, char** arguments) {
    try {
        const int status = doctest::Context(count, arguments).run();
        const bool valid = kiln::test::modelsAreValid();
        return status == 0 && valid && !kiln::test::skippedTooMuch ? 0 : 1;
    } catch (const std::exception& error) {
        std::cout << error.what() << "\n";
        return 1;
    }
}
