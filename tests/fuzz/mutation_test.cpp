// Runs each fuzz target on a fixed set of mutations, and replays the inputs that fuzzing has found.
#include "fuzz/targets.h"
#include "math/random.h"
#include "support/project.h"

namespace kiln::test {
namespace {

/// Every third round overwrites one byte. The other rounds replace a short run of bytes with another run of the file.
std::string mutationOf(std::string bytes, std::uint32_t round) {
    constexpr std::uint32_t runLengthLimit = 9;
    const Random random(7, round);
    const std::size_t offset = random.bits(0) % bytes.size();
    if (round % 3 == 0) {
        bytes[offset] = static_cast<char>(random.bits(4));
        return bytes;
    }

    const std::size_t donorOffset = random.bits(1) % bytes.size();
    const std::size_t donorLength = random.bits(2) % runLengthLimit;
    const std::size_t replacedLength = random.bits(3) % runLengthLimit;
    const std::string donor = bytes.substr(donorOffset, donorLength);
    bytes.replace(offset, replacedLength, donor);
    return bytes;
}

}  // namespace

TEST_CASE("every reader takes or refuses seeded mutations of its files, and what fuzzing has found") {
    for (const auto& [name, target] : fuzzTargets()) {
        INFO(std::string(name));
        const std::vector<std::string> seeds = target.seeds();
        REQUIRE_FALSE(seeds.empty());
        for (std::uint32_t round = 0; round < 300; ++round) {
            const std::string bytes = mutationOf(seeds[round % seeds.size()], round);
            CAPTURE(round);
            CHECK_NOTHROW(target.read(bytes));
        }

        // A target without findings has no folder.
        const std::filesystem::path findings = sourcePath("tests/fuzz/findings") / name;
        std::error_code ignored;
        for (const auto& finding : std::filesystem::directory_iterator(findings, ignored)) {
            CHECK_NOTHROW(target.read(readFile(finding.path())));
        }
    }
}

}  // namespace kiln::test
