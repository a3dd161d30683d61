// `kiln cache`: measures, checks or shrinks the cache.
#include <fmt/core.h>

#include "cache/upkeep.h"
#include "json_output.h"
#include "text/size.h"
#include "work.h"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

struct CacheArguments {
    std::string action;
    std::string maxSize;
    bool repair = false;
};

/// What an action found, as JSON for programs and as text for people.
struct CacheActionResult {
    Json json = Json::object();
    std::string text;
};

struct CacheStats {
    std::uint64_t bytes = 0;
    std::size_t objects = 0;
    std::size_t records = 0;
    std::size_t variants = 0;
    std::map<std::string, std::size_t> variantsByAsset;
};

CacheStats measureCache(const Store& store) {
    CacheStats stats;
    std::map<fs::path, std::size_t> variantsByAssetFolder;

    // The listing has an asset's references before its head. The head is in the asset's folder, and the references
    // are one folder further down.
    for (const CacheFile& file : listCache(store)) {
        stats.bytes += file.bytes;
        if (file.kind == CacheFile::Kind::Object) {
            ++stats.objects;
        } else if (file.kind == CacheFile::Kind::Record) {
            ++stats.records;
        } else if (file.kind == CacheFile::Kind::Reference) {
            ++stats.variants;
            ++variantsByAssetFolder[file.path.parent_path().parent_path()];
        } else if (file.kind == CacheFile::Kind::Head && !file.asset.empty()) {
            stats.variantsByAsset[file.asset] = variantsByAssetFolder[file.path.parent_path()];
        }
    }
    return stats;
}

CacheActionResult runCacheStats(const Store& store) {
    const CacheStats stats = measureCache(store);

    CacheActionResult result;
    result.json["bytes"] = stats.bytes;
    result.json["objects"] = stats.objects;
    result.json["records"] = stats.records;
    result.json["variants"] = stats.variants;
    result.json["variants_by_asset"] = stats.variantsByAsset;

    for (const auto& [asset, variants] : stats.variantsByAsset) {
        result.text += fmt::format("  {}: {}\n", asset, counted(variants, "variant"));
    }
    result.text += fmt::format("{}: {} in {}, {} and {}\n", store.root().generic_string(), describeSize(stats.bytes),
                               counted(stats.objects, "object"), counted(stats.records, "record"),
                               counted(stats.variants, "variant"));
    return result;
}

CacheActionResult runCacheVerify(const Store& store, bool repair, Report& report) {
    const Verified verified = verifyCache(store, repair);
    for (const Damage& damage : verified.damage) {
        const std::string message = fmt::format("{}: {}", damage.file.generic_string(), damage.problem);
        if (repair) {
            report.diagnostics.warning({}, "removed " + message);
        } else {
            report.fail({}, message, "`kiln cache verify --repair` removes it, and the next cook makes it again");
        }
    }

    CacheActionResult result;
    result.json["checked"] = verified.files;
    result.json["damaged"] = verified.damage.size();
    result.json["repaired"] = repair;

    const char* damageState = repair ? "removed" : "damaged";
    result.text =
        fmt::format("{} checked, {} {}\n", counted(verified.files, "file"), verified.damage.size(), damageState);
    return result;
}

CacheActionResult runCacheGc(const Store& store, std::uint64_t maxBytes) {
    const Collected collected = collectGarbage(store, maxBytes);

    CacheActionResult result;
    result.json["removed_files"] = collected.removedFiles;
    result.json["removed_bytes"] = collected.removedBytes;
    result.json["bytes"] = collected.keptBytes;

    result.text = fmt::format("removed {} in {}; {} left", describeSize(collected.removedBytes),
                              counted(collected.removedFiles, "file"), describeSize(collected.keptBytes));
    if (collected.keptBytes > maxBytes) {
        result.text += ", which running cooks use";
    }
    result.text += "\n";
    return result;
}

bool areCacheArgumentsValid(const CacheArguments& arguments) {
    if (arguments.action == "stats") {
        return arguments.maxSize.empty() && !arguments.repair;
    }
    if (arguments.action == "verify") {
        return arguments.maxSize.empty();
    }
    if (arguments.action == "gc") {
        return graphs::parseSize(arguments.maxSize).has_value() && !arguments.repair;
    }
    return false;
}

CacheActionResult runCacheAction(const CacheArguments& arguments, const Store& store, Report& report) {
    if (arguments.action == "stats") {
        return runCacheStats(store);
    }
    if (arguments.action == "verify") {
        return runCacheVerify(store, arguments.repair, report);
    }
    return runCacheGc(store, graphs::parseSize(arguments.maxSize).value());
}

Status runCache(const CacheArguments& arguments, const CommonOptions& common) {
    if (!areCacheArgumentsValid(arguments)) {
        throw UsageError("write `kiln cache stats`, `kiln cache verify [--repair]` or `kiln cache gc --max-size 10G`");
    }

    const Store store(cacheFor(common, graphs::findPackage("")));
    Report report;
    CacheActionResult result;
    report.runStep([&] { result = runCacheAction(arguments, store, report); });

    report.printDiagnostics();
    if (common.json) {
        Json json = reportToJson(report);
        json.erase("assets");
        json["cache"] = store.root().generic_string();
        json.update(result.json);
        printJson(json);
    } else if (!common.quiet || arguments.action == "stats") {
        printResult(result.text);
    }
    return report.status;
}

}  // namespace

Command cacheCommand() {
    const auto arguments = std::make_shared<CacheArguments>();
    Command command{.name = "cache", .help = "Measure, check or shrink the cache"};
    command.run = [arguments](const CommonOptions& common) { return runCache(*arguments, common); };

    OptionList& options = command.options;
    options.addRequiredPositional("ACTION", &arguments->action, "stats, verify or gc");
    options.addFlag("--repair", &arguments->repair, "With verify: remove what is damaged");
    options.addValue("--max-size", &arguments->maxSize, "SIZE",
                     "With gc: remove what was used longest ago until the rest fits");
    return command;
}

}  // namespace kiln::cli
