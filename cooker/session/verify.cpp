#include "session/verify.h"

#include <fmt/core.h>

#include "math/context.h"
#include "math/parallel.h"

namespace kiln::session {
namespace {

std::vector<CookedAsset> cookOnOneThreadWithNarrowerSimd(const Work& work, Sources& sources, Trace& trace) {
    const Simd usualSimd = chosenSimd();
    const Simd narrowerSimd = usualSimd > Simd::Sse4 ? Simd::Sse4 : Simd::Baseline;
    const CookOptions options{.force = true, .trace = &trace};

    std::vector<CookedAsset> results;
    const auto cookAgain = [&] { results = cook(sources, work.requests, options); };
    withSimd(narrowerSimd, [&] { withThreads(1, cookAgain); });
    return results;
}

}  // namespace

void verifyCook(const Work& work, const Trace& firstTrace, Sources& sources, DraftReport& report) {
    Trace secondTrace;
    const std::vector<CookedAsset> secondResults = cookOnOneThreadWithNarrowerSimd(work, sources, secondTrace);

    const std::optional<graphs::Diagnostic> difference = firstTrace.firstDifference(secondTrace);
    if (difference) {
        report.status = Status::BadInput;
        report.diagnostics.add(*difference);
        return;
    }

    for (std::size_t index = 0; index < secondResults.size(); ++index) {
        const CookedAsset& first = report.assets.at(index);
        const CookedAsset& second = secondResults[index];
        if (second.manifest.digest != first.manifest.digest) {
            report.diagnostics.add(second.diagnostics);
            report.fail({}, fmt::format("`{}`{} was baked differently the second time, though no node differed",
                                        second.name, paramsSuffix(second.params)));
        }
    }
}

}  // namespace kiln::session
