#include "requests.h"

#include <fmt/core.h>

#include "eval/inputs.h"
#include "progress_bar.h"

namespace kiln::cli {
namespace {

void checkBudget(const CookedAsset& asset, const graphs::Budget& budget, Report& report) {
    const Totals totals = totalsOf(asset);
    const std::map<std::string, double> used{{"triangles", static_cast<double>(totals.triangles)},
                                             {"bytes", static_cast<double>(totals.bytes)},
                                             {"lod_error", totals.lodError}};
    for (const auto& [name, limit] : budget) {
        if (used.at(name) > limit.most) {
            report.fail(limit.location,
                        fmt::format("`{}`{} is over its budget: `{}` is {:.7g}, and the limit is {:.7g}", asset.name,
                                    describe(asset.params), name, used.at(name), limit.most),
                        name == "lod_error" ? "keep a larger share in its `lods`, or raise the limit"
                                            : "make it lighter, or raise the limit");
        }
    }
}

}  // namespace

void cookWork(const Work& work, const Common& common, CookOptions options, Sources& sources, Report& report) {
    try {
        options.remote = Remote::open(common.remote);
    } catch (const std::invalid_argument& error) {
        throw UsageError(error.what());
    }
    ProgressBar bar(work.requests.size() > 1 ? "cooking " + counted(work.requests.size(), "variant") : "cooking",
                    common);
    options.onProgress = bar.callback();
    std::vector<CookedAsset> cooked = cook(sources, work.requests, options);
    for (std::size_t index = 0; index < cooked.size(); ++index) {
        if (work.rules[index]) {
            checkBudget(cooked[index], work.rules[index]->budget, report);
        }
    }
    report.add(std::move(cooked));
}

Work cookSelection(const Selection& selection, const Common& common, const CookOptions& options, Sources& sources,
                   Report& report) {
    Work work = selectWork(selection, true, common, sources, report);
    if (report.ok()) {
        cookWork(work, common, options, sources, report);
    }
    return work;
}

runtime::Asset load(const CookedAsset& asset) {
    return expect(expect(runtime::Library::open(asset.cache)).find(asset.name, toRuntime(asset.params)));
}

}  // namespace kiln::cli
