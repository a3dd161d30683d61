#include "fuzz/targets.h"
#include "math/random.h"
#include "support/project.h"

namespace kiln::test {

TEST_CASE("every reader takes or refuses seeded mutations of its files, and what fuzzing has found") {
    for (const auto& [name, target] : fuzzTargets()) {
        INFO(std::string(name));
        const std::vector<std::string> seeds = target.seeds();
        REQUIRE_FALSE(seeds.empty());
        for (std::uint32_t round = 0; round < 300; ++round) {
            const Random random(7, round);
            std::string bytes = seeds[round % seeds.size()];
            const std::size_t at = random.bits(0) % bytes.size();
            const std::string donor = bytes.substr(random.bits(1) % bytes.size(), random.bits(2) % 9);
            bytes.replace(at, round % 3 == 0 ? 1 : random.bits(3) % 9,
                          round % 3 == 0 ? std::string(1, static_cast<char>(random.bits(4))) : donor);
            CAPTURE(round);
            CHECK_NOTHROW(target.read(bytes));
        }
        std::error_code none;
        for (const auto& finding :
             std::filesystem::directory_iterator(sourcePath("tests/fuzz/findings") / name, none)) {
            CHECK_NOTHROW(target.read(readFile(finding.path())));
        }
    }
}

}  // namespace kiln::test
