#include "pipeline/verify.h"

#include <fmt/core.h>

#include "math/parallel.h"
#include "math/simd.h"

namespace kiln::cli {

void verifyCook(const Work& work, const Trace& first, Sources& sources, Report& report) {
    Trace second;
    std::vector<CookedAsset> again;
    const Simd usual = chosenSimd();
    limitSimd(usual > Simd::Sse4 ? Simd::Sse4 : Simd::Baseline);
    withThreads(1, [&] { again = cook(sources, work.requests, {.force = true, .trace = &second}); });
    limitSimd(usual);
    if (const auto difference = first.firstDifference(second)) {
        report.status = Status::BadInput;
        report.diagnostics.add(*difference);
        return;
    }
    for (std::size_t at = 0; at < again.size(); ++at) {
        if (again[at].manifest.digest != report.assets.at(at).manifest.digest) {
            report.diagnostics.add(again[at].diagnostics);
            report.fail({}, fmt::format("`{}`{} was baked differently the second time, though no node differed",
                                        again[at].name, describe(again[at].params)));
        }
    }
}

}  // namespace kiln::cli
