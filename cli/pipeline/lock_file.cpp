#include "pipeline/lock_file.h"

#include <fmt/core.h>

#include "json_output.h"
#include "runtime/bytes.h"
#include "system/files.h"
#include "text/suggest.h"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;
using Digests = std::map<std::string, std::string>;

constexpr auto howToAccept = "if that is meant, run `kiln cook` without --frozen and commit kiln.lock";

fs::path lockFileOf(const fs::path& package) { return (package / "kiln.lock").lexically_normal(); }

std::map<std::string, Digests> resultsOf(const Report& report) {
    std::map<std::string, Digests> results;
    for (const CookedAsset& asset : report.assets) {
        Digests& digests = results[asset.name + describe(asset.params)];
        std::ranges::for_each(asset.outputs, [&](const runtime::StoredOutput& stored) {
            digests[stored.output.name] = digestOf(stored);
        });
    }
    return results;
}

std::vector<std::string> changedOutputs(const graphs::Json& locked, Digests digests) {
    std::vector<std::string> changed;
    for (const graphs::Json& output : locked.items) {
        if (const auto now = digests.extract(output.name); now.empty() || now.mapped() != output.text) {
            changed.push_back(output.name);
        }
    }
    std::ranges::move(graphs::namesIn(digests), std::back_inserter(changed));
    return changed;
}

}  // namespace

void writeLockFile(const fs::path& package, const Report& report) {
    const nlohmann::json lock{{"kilnLock", 1}, {"assets", resultsOf(report)}};
    system::writeIfChanged(lockFileOf(package),
                           runtime::bytesOf(lock.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"));
}

void checkLockFile(const fs::path& package, bool isShard, Sources& sources, Report& report) {
    if (!fs::exists(lockFileOf(package))) {
        throw graphs::InputError({}, fmt::format("--frozen needs {}", lockFileOf(package).generic_string()),
                                 "run `kiln cook` to write it, and commit it");
    }
    graphs::Diagnostics problems;
    const graphs::Json lock = parseJson(sources.workspace.text(lockFileOf(package), {}), problems);
    const graphs::Json* locked = lock.find("assets");
    if (locked == nullptr || lock.find("kilnLock") == nullptr || lock.find("kilnLock")->number != 1) {
        problems.error(lock.location, "this is no lock file that this Kiln can read",
                       "run `kiln cook` to write it again");
    }
    problems.throwIfFailed();
    std::map<std::string, Digests> results = resultsOf(report);
    for (const graphs::Json& variant : locked->items) {
        const auto result = results.extract(variant.name);
        if (result.empty() && !isShard) {
            report.fail(variant.nameLocation(), fmt::format("{} is no longer baked", variant.name), howToAccept);
        } else if (const auto changed =
                       result.empty() ? std::vector<std::string>() : changedOutputs(variant, result.mapped());
                   !changed.empty()) {
            report.fail(variant.nameLocation(),
                        fmt::format("{} has changed in {}", variant.name, graphs::listOf(changed)), howToAccept);
        }
    }
    for (const auto& [name, digests] : results) {
        report.fail(locked->nameLocation(), fmt::format("{} is not in the lock file", name), howToAccept);
    }
}

}  // namespace kiln::cli
