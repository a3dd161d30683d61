#include "requests.h"

#include <fmt/core.h>

#include "eval/inputs.h"
#include "progress_bar.h"

namespace kiln::cli {
namespace {

void checkAssetBudget(const CookedAsset& asset, const graphs::Budget& budget, Report& report) {
    const AssetTotals totals = totalsOf(asset);
    const std::map<std::string, double> usedByName{
        {"triangles", static_cast<double>(totals.triangles)},
        {"bytes", static_cast<double>(totals.bytes)},
        {"lod_error", totals.lodError},
    };

    for (const auto& [name, limit] : budget) {
        const double used = usedByName.at(name);
        if (used > limit.most) {
            const std::string message =
                fmt::format("`{}`{} is over its budget: `{}` is {:.7g}, and the limit is {:.7g}", asset.name,
                            paramsSuffix(asset.params), name, used, limit.most);
            const std::string remedy = name == "lod_error" ? "keep a larger share in its `lods`" : "make it lighter";
            report.fail(limit.location, message, remedy + ", or raise the limit");
        }
    }
}

std::shared_ptr<Remote> openTeamCache(const CommonOptions& common) {
    try {
        return Remote::open(common.remote);
    } catch (const std::invalid_argument& error) {
        throw UsageError(error.what());
    }
}

}  // namespace

void cookWork(const Work& work, const CommonOptions& common, CookOptions options, Sources& sources, Report& report) {
    options.remote = openTeamCache(common);

    std::string activity = "cooking";
    if (work.requests.size() > 1) {
        activity += " " + counted(work.requests.size(), "variant");
    }
    ProgressBar bar(activity, common);
    options.onProgress = bar.callback();

    std::vector<CookedAsset> results = cook(sources, work.requests, options);
    for (std::size_t index = 0; index < results.size(); ++index) {
        if (work.rules[index]) {
            checkAssetBudget(results[index], work.rules[index]->budget, report);
        }
    }
    report.addResults(std::move(results));
}

Work cookSelection(const Selection& selection, const CommonOptions& common, const CookOptions& options,
                   Sources& sources, Report& report) {
    Work work = selectWork(selection, FolderGraphs::Cookable, common, sources, report);
    if (report.ok()) {
        cookWork(work, common, options, sources, report);
    }
    return work;
}

runtime::Asset loadAsset(const CookedAsset& asset) {
    const runtime::Library library = valueOrThrow(runtime::Library::open(asset.cache));
    return valueOrThrow(library.find(asset.name, toRuntime(asset.params)));
}

void throwLoaderError(const runtime::Error& error) {
    if (error.code == runtime::ErrorCode::System) {
        throw std::runtime_error(error.message);
    }
    throw graphs::InputError({}, error.message);
}

}  // namespace kiln::cli
