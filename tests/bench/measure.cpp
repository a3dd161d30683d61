#include "bench/measure.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

namespace kiln::test {

Run mustRun(const std::string& command, const std::filesystem::path& folder) {
    Run run = shell(command, folder);
    if (run.status != 0) {
        throw std::runtime_error(command + " failed:\n" + run.out + run.err);
    }
    return run;
}

/// The middle of several runs of a whole process, each with an empty cache.
Run median(const std::string& command, std::size_t runs) {
    std::vector<Run> all(runs);
    std::ranges::generate(all, [&] { return mustRun(command, ScratchFolder().path); });
    std::ranges::sort(all, {}, &Run::seconds);
    return all[runs / 2];
}

double fastestOf(const std::function<void()>& work, int runs) {
    double best = 1e30;
    for (int run = 0; run < runs; ++run) {
        const auto started = std::chrono::steady_clock::now();
        work();
        best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count());
    }
    return best;
}

void printRatio(std::string_view job, double kiln, std::string_view peer, double theirs, double target,
                const std::string& note) {
    fmt::print("{:<8} Kiln {:8.4f} s   {:<22} {:8.4f} s   {:6.1f} times as fast (target {})   {}\n", job, kiln, peer,
               theirs, theirs / kiln, target, note);
    (void)std::fflush(stdout);
}

}  // namespace kiln::test
