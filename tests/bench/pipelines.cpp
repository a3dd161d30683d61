// Measures what a build pipeline pays for: a large sweep, and a cook that finds everything in the cache.
#include <fmt/core.h>

#include <stdexcept>

#include "bench/jobs.h"
#include "bench/measure.h"
#include "kiln/cooker.h"

namespace kiln::test {
namespace {

double secondsToSweep(int seeds) {
    const std::string graph = quotedSource("samples/rock_field.procGraph");
    const std::string command =
        fmt::format("{} sweep {} --vary seed=1..{} --cache cache --quiet", program(), graph, seeds);
    return medianRun(command, /*runs=*/1).seconds;
}

void cookSeedsInTurn(const Cooker& cooker, int seeds) {
    for (int seed = 1; seed <= seeds; ++seed) {
        const CookResult result = cooker.cook("rock_field", {{"seed", seed}});
        if (!result.ok) {
            throw std::runtime_error("the library's cook failed");
        }
    }
}

/// One shell repeats the command, so that the shell's own start hardly counts.
double secondsForShortCommand(const std::string& command, const std::filesystem::path& folder) {
    constexpr int repeats = 40;
    const std::string loop = fmt::format("for run in $(seq {}); do {} || exit; done", repeats, command);
    const double seconds = fastestOf([&] { mustRun(loop, folder); }, /*runs=*/4);
    return seconds / repeats;
}

}  // namespace

void benchSweep() {
    const double sweepSeconds = secondsToSweep(1000);

    const ScratchFolder folder;
    const Cooker cooker(sourcePath("samples"), {.cache = folder.path});
    const double loopSeconds = fastestOf([&] { cookSeedsInTurn(cooker, 1000); }, /*runs=*/1);

    const double growth = secondsToSweep(10'000) / sweepSeconds;
    const std::string note =
        fmt::format("1,000 seeds of rock_field; 10,000 take {:.1f} times as long (target 12)", growth);
    printComparison({.job = "sweep",
                     .kilnSeconds = sweepSeconds,
                     .peer = "the library in a loop",
                     .peerSeconds = loopSeconds,
                     .target = 1,
                     .note = note});
}

void benchCacheHit() {
    const ScratchFolder folder;
    writeFile(folder.path / "empty.cpp", "int main() {}\n");
    mustRun("c++ empty.cpp -o empty -Wl,--no-as-needed -lopenvdb", folder.path);

    const std::string graph = quotedSource("samples/rock_field.procGraph");
    const std::string command = fmt::format("{} cook {} --cache cache", program(), graph);
    const double emptySeconds = secondsForShortCommand("./empty", folder.path);
    const double hitSeconds = secondsForShortCommand(command, folder.path);
    printComparison({.job = "hit",
                     .kilnSeconds = hitSeconds,
                     .peer = "empty, with OpenVDB",
                     .peerSeconds = emptySeconds,
                     .target = 2,
                     .note = "rock_field, as a whole process"});
}

}  // namespace kiln::test
