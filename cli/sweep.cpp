#include <fmt/core.h>

#include "copies.h"
#include "pictures.h"
#include "pipeline/depfile.h"
#include "pipeline/slurm.h"
#include "pipeline/sweep_report.h"
#include "progress_bar.h"
#include "runtime/bytes.h"
#include "system/files.h"
#include "variants.h"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

struct SweepArguments {
    Selection selection;
    Farm farm;
    Depfile depfile;
    std::string folder;
    std::string csv;
    std::string html;
    std::string sheet;
    CookOptions options;
    bool isDryRun = false;
};

fs::path csvFileOf(const SweepArguments& arguments) {
    if (!arguments.csv.empty() || arguments.folder.empty()) {
        return arguments.csv;
    }
    const Shard shard = parseShard(arguments.selection.shard);
    return fs::path(arguments.folder) /
           (shard.count == 1 ? "sweep.csv" : fmt::format("sweep.{}of{}.csv", shard.index + 1, shard.count));
}

void writeReports(const SweepArguments& arguments, const Work& work, const Common& common, Report& report) {
    const auto write = [&](const fs::path& file, const std::function<std::string(const preview::Progress&)>& make) {
        if (!file.empty()) {
            ProgressBar bar("writing " + file.filename().string(), common);
            report.runStep([&] {
                system::writeIfChanged(file, runtime::bytesOf(make(bar.callback())));
                report.otherFiles.push_back(file.generic_string());
            });
        }
    };
    const auto settings = [&] { return PictureFlags().settingsFor(work.graphs); };
    write(csvFileOf(arguments), [&](const auto&) { return sweepCsv(report); });
    write(arguments.html, [&](const auto& progress) { return sweepHtml(report, settings(), progress); });
    write(report.assets.empty() ? "" : arguments.sheet,
          [&](const auto& progress) { return sweepSheet(report, settings(), progress); });
}

Status run(const SweepArguments& arguments, const Common& common) {
    if (!arguments.sheet.empty() && !graphs::hasExtension(arguments.sheet, ".png")) {
        throw UsageError("--sheet takes a .png file");
    }
    Sources sources;
    Report report;
    report.isDryRun = arguments.isDryRun;
    CookOptions options = arguments.options;
    options.misses = arguments.isDryRun ? CookOptions::Misses::Report : CookOptions::Misses::Cook;
    const Work work = arguments.farm.cook("sweep", arguments.selection, common, options, sources, report);
    if (!arguments.isDryRun && (report.ok() || !report.variants().empty())) {
        writeCopies(arguments.folder, report);
        arguments.depfile.write(sources.workspace, report);
        writeReports(arguments, work, common, report);
    }
    report.print(common);
    return report.status;
}

}  // namespace

Command sweepCommand() {
    const auto arguments = std::make_shared<SweepArguments>();
    return {
        "sweep", "Cook many variants of a graph",
        joined({arguments->selection.options(),
                arguments->selection.sweepOptions(),
                {{"-o,--out", &arguments->folder, "DIR", "Also copy the results to DIR/<asset name>/<name=value,...>/"},
                 {"--csv", &arguments->csv, "FILE.csv", "The table of results; default DIR/sweep.csv"},
                 {"--html", &arguments->html, "FILE.html", "A report with thumbnails that can be sorted"},
                 {"--sheet", &arguments->sheet, "FILE.png", "A contact sheet"},
                 {"--dry-run", &arguments->isDryRun, "", "List the variants and which are cached, and write nothing"},
                 {"--force", &arguments->options.force, "", "Cook even what the cache holds"},
                 arguments->selection.shardOption()},
                arguments->farm.options(),
                arguments->depfile.options()}),
        [arguments](const Common& common) { return run(*arguments, common); }};
}

}  // namespace kiln::cli
