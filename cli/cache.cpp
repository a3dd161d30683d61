#include <fmt/core.h>

#include "cache/upkeep.h"
#include "json_output.h"
#include "selection.h"
#include "text/size.h"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;
using Kind = CacheFile::Kind;

struct CacheArguments {
    std::string action;
    std::string maxSize;
    bool repair = false;
};

/// A result, for programs and for people.
struct Answer {
    Json json = Json::object();
    std::string text;
};

std::string sizeOf(std::uint64_t bytes) { return describeBytes(static_cast<double>(bytes)); }

Answer stats(const Store& store) {
    const std::vector<CacheFile> files = listCache(store);
    const auto count = [&](Kind kind) {
        return static_cast<std::size_t>(std::ranges::count(files, kind, &CacheFile::kind));
    };
    std::uint64_t bytes = 0;
    std::map<fs::path, std::size_t> variants;
    std::map<std::string, std::size_t> assets;
    for (const CacheFile& file : files) {
        bytes += file.bytes;
        if (file.kind == Kind::Reference) {
            ++variants[file.path.parent_path().parent_path()];
        } else if (file.kind == Kind::Head && !file.asset.empty()) {
            assets[file.asset] = variants[file.path.parent_path()];
        }
    }
    Answer answer{{{"bytes", bytes},
                   {"objects", count(Kind::Object)},
                   {"records", count(Kind::Record)},
                   {"variants", count(Kind::Reference)},
                   {"variants_by_asset", assets}}};
    for (const auto& [name, cooked] : assets) {
        answer.text += fmt::format("  {}: {}\n", name, counted(cooked, "variant"));
    }
    answer.text += fmt::format("{}: {} in {}, {} and {}\n", store.root().generic_string(), sizeOf(bytes),
                               counted(count(Kind::Object), "object"), counted(count(Kind::Record), "record"),
                               counted(count(Kind::Reference), "variant"));
    return answer;
}

Answer verify(const Store& store, bool repair, Report& report) {
    const Verified verified = verifyCache(store, repair);
    for (const auto& [file, problem] : verified.damage) {
        const std::string message = fmt::format("{}: {}", file.generic_string(), problem);
        repair ? report.diagnostics.warning({}, "removed " + message)
               : report.fail({}, message, "`kiln cache verify --repair` removes it, and the next cook makes it again");
    }
    return {{{"checked", verified.files}, {"damaged", verified.damage.size()}, {"repaired", repair}},
            fmt::format("{} checked, {} {}\n", counted(verified.files, "file"), verified.damage.size(),
                        repair ? "removed" : "damaged")};
}

Answer gc(const Store& store, std::uint64_t mostBytes) {
    const Collected collected = collectGarbage(store, mostBytes);
    return {{{"removed_files", collected.removedFiles},
             {"removed_bytes", collected.removedBytes},
             {"bytes", collected.keptBytes}},
            fmt::format("removed {} in {}; {} left{}\n", sizeOf(collected.removedBytes),
                        counted(collected.removedFiles, "file"), sizeOf(collected.keptBytes),
                        collected.keptBytes > mostBytes ? ", which running cooks use" : "")};
}

Status run(const CacheArguments& arguments, const Common& common) {
    const std::string& action = arguments.action;
    const auto mostBytes = graphs::parseSize(arguments.maxSize);
    const bool isRight =
        action == "gc" ? mostBytes && !arguments.repair
                       : arguments.maxSize.empty() && (action == "verify" || (action == "stats" && !arguments.repair));
    if (!isRight) {
        throw UsageError("write `kiln cache stats`, `kiln cache verify [--repair]` or `kiln cache gc --max-size 10G`");
    }
    const Store store(cacheFor(common, graphs::findPackage("")));
    Report report;
    Answer answer;
    report.runStep([&] {
        answer = action == "stats"    ? stats(store)
                 : action == "verify" ? verify(store, arguments.repair, report)
                                      : gc(store, mostBytes.value());
    });
    report.printDiagnostics();
    Json json = toJson(report);
    json.erase("assets");
    json["cache"] = store.root().generic_string();
    json.update(answer.json);
    printResult(common.json ? printed(json) : common.quiet && action != "stats" ? "" : answer.text);
    return report.status;
}

}  // namespace

Command cacheCommand() {
    const auto arguments = std::make_shared<CacheArguments>();
    return {
        "cache",
        "Measure, check or shrink the cache",
        {{"ACTION", &arguments->action, "", "stats, verify or gc", true},
         {"--repair", &arguments->repair, "", "With verify: remove what is damaged"},
         {"--max-size", &arguments->maxSize, "SIZE", "With gc: remove what was used longest ago until the rest fits"}},
        [arguments](const Common& common) { return run(*arguments, common); }};
}

}  // namespace kiln::cli
