// `kiln sweep`: cooks many variants of a graph, and writes reports in which to compare them.
#include <fmt/core.h>

#include "copies.h"
#include "pictures.h"
#include "pipeline/depfile.h"
#include "pipeline/slurm.h"
#include "pipeline/sweep_report.h"
#include "progress_bar.h"
#include "runtime/bytes.h"
#include "system/files.h"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

struct SweepArguments {
    Selection selection;
    Farm farm;
    Depfile depfile;
    std::string folder;
    std::string csvFile;
    std::string htmlFile;
    std::string sheetFile;
    bool dryRun = false;
    bool force = false;
};

enum class SweepReportKind : std::uint8_t { Csv, Html, Sheet };

/// Returns an empty path if no CSV file is wanted. By default each shard has a file of its own.
fs::path sweepCsvFile(const SweepArguments& arguments) {
    if (!arguments.csvFile.empty()) {
        return arguments.csvFile;
    }
    if (arguments.folder.empty()) {
        return {};
    }

    const fs::path folder = arguments.folder;
    const Shard shard = parseShard(arguments.selection.shard);
    if (shard.count == 1) {
        return folder / "sweep.csv";
    }
    return folder / fmt::format("sweep.{}of{}.csv", shard.index + 1, shard.count);
}

std::string makeSweepReport(SweepReportKind kind, const Work& work, const Report& report,
                            const preview::Progress& progress) {
    if (kind == SweepReportKind::Csv) {
        return sweepCsv(report);
    }

    // A sweep has no picture options, so the settings come from the graphs' `preview` blocks alone.
    const preview::Settings settings = PictureOptions().settingsFor(work.graphs);
    if (kind == SweepReportKind::Html) {
        return sweepHtml(report, settings, progress);
    }
    return sweepSheet(report, settings, progress);
}

void writeSweepReport(SweepReportKind kind, const fs::path& file, const Work& work, const CommonOptions& common,
                      Report& report) {
    ProgressBar bar("writing " + file.filename().string(), common);
    report.runStep([&] {
        const std::string content = makeSweepReport(kind, work, report, bar.callback());
        system::writeIfChanged(file, runtime::bytesOf(content));
        report.otherFiles.push_back(file.generic_string());
    });
}

void writeSweepResults(const SweepArguments& arguments, const Work& work, const CommonOptions& common,
                       const Sources& sources, Report& report) {
    if (!arguments.folder.empty()) {
        writeCopies(arguments.folder, report);
    }
    arguments.depfile.write(sources.workspace, report);

    const fs::path csvFile = sweepCsvFile(arguments);
    if (!csvFile.empty()) {
        writeSweepReport(SweepReportKind::Csv, csvFile, work, common, report);
    }
    if (!arguments.htmlFile.empty()) {
        writeSweepReport(SweepReportKind::Html, arguments.htmlFile, work, common, report);
    }
    if (!arguments.sheetFile.empty() && !report.assets.empty()) {
        writeSweepReport(SweepReportKind::Sheet, arguments.sheetFile, work, common, report);
    }
}

Status runSweep(const SweepArguments& arguments, const CommonOptions& common) {
    if (!arguments.sheetFile.empty() && !graphs::hasExtension(arguments.sheetFile, ".png")) {
        throw UsageError("--sheet takes a .png file");
    }

    Sources sources;
    Report report;
    CookOptions options{.force = arguments.force};
    if (arguments.dryRun) {
        report.isDryRun = true;
        options.misses = CookOptions::Misses::Report;
    }
    const Work work = arguments.farm.cook("sweep", arguments.selection, common, options, sources, report);

    // Variants that failed are reported with the rest, but a sweep that failed before cooking writes nothing.
    const bool failedBeforeCooking = !report.ok() && report.allVariants().empty();
    if (!arguments.dryRun && !failedBeforeCooking) {
        writeSweepResults(arguments, work, common, sources, report);
    }

    report.print(common);
    return report.status;
}

}  // namespace

Command sweepCommand() {
    const auto arguments = std::make_shared<SweepArguments>();
    Command command{.name = "sweep", .help = "Cook many variants of a graph"};
    command.run = [arguments](const CommonOptions& common) { return runSweep(*arguments, common); };

    OptionList& options = command.options;
    arguments->selection.addGraphOptions(options, GraphArgument::Required);
    arguments->selection.addSweepOptions(options);
    options.addValue("-o,--out", &arguments->folder, "DIR",
                     "Also copy the results to DIR/<asset name>/<name=value,...>/");
    options.addValue("--csv", &arguments->csvFile, "FILE.csv", "The table of results; default DIR/sweep.csv");
    options.addValue("--html", &arguments->htmlFile, "FILE.html", "A report with thumbnails that can be sorted");
    options.addValue("--sheet", &arguments->sheetFile, "FILE.png", "A contact sheet");
    options.addFlag("--dry-run", &arguments->dryRun, "List the variants and which are cached, and write nothing");
    options.addFlag("--force", &arguments->force, "Cook even what the cache holds");
    arguments->selection.addShardOption(options);
    arguments->farm.addOptions(options);
    arguments->depfile.addOptions(options);
    return command;
}

}  // namespace kiln::cli
