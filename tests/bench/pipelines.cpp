#include <fmt/core.h>

#include "bench/measure.h"
#include "kiln/cooker.h"

namespace kiln::test {

void sweeps() {
    const std::string graph = test::quoted(sourcePath("samples/rock_field.procGraph"));
    const auto sweepOf = [&](int seeds) {
        return median(fmt::format("{} sweep {} --vary seed=1..{} --cache cache --quiet", program(), graph, seeds), 1)
            .seconds;
    };
    const double thousand = sweepOf(1000);
    const ScratchFolder folder;
    const Cooker cooker(sourcePath("samples"), {.cache = folder.path});
    const double loop = fastestOf(
        [&] {
            for (int seed = 1; seed <= 1000; ++seed) {
                if (!cooker.cook("rock_field", {{"seed", seed}}).ok) {
                    throw std::runtime_error("the library's cook failed");
                }
            }
        },
        1);
    printRatio("sweep", thousand, "the library in a loop", loop, 1,
               fmt::format("1,000 seeds of rock_field; 10,000 take {:.1f} times as long (target 12)",
                           sweepOf(10'000) / thousand));
}

void cacheHit() {
    constexpr int runs = 40;
    const ScratchFolder folder;
    writeFile(folder.path / "empty.cpp", "int main() {}\n");
    mustRun("c++ empty.cpp -o empty -Wl,--no-as-needed -lopenvdb", folder.path);
    const auto secondsFor = [&](const std::string& command) {
        return fastestOf(
                   [&] {
                       mustRun(fmt::format("for run in $(seq {}); do {} || exit; done", runs, command), folder.path);
                   },
                   4) /
               runs;
    };
    printRatio("hit",
               secondsFor(fmt::format("{} cook {} --cache cache", program(),
                                      test::quoted(sourcePath("samples/rock_field.procGraph")))),
               "empty, with OpenVDB", secondsFor("./empty"), 2, "rock_field, as a whole process");
}

}  // namespace kiln::test
