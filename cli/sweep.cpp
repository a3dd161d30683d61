// `kiln sweep`: cooks many variants of a graph, and writes reports in which to compare them.
#include "progress_bar.h"
#include "report.h"
#include "shared_options.h"

namespace kiln::cli {
namespace {

Status runSweep(SweepRequest& request, const CommonOptions& common) {
    ProgressBar bar(common);
    Control control = bar.control();
    if (request.slurm.enabled && !request.dryRun) {
        prepareForSlurm(request.slurm, control);
    }

    const Report report = sessionForOneCall(common).sweep(request, control);
    bar.clear();

    if (request.dryRun) {
        return printDryRunReport(report, common);
    }
    return printReport(report, common);
}

}  // namespace

Command sweepCommand() {
    const auto request = std::make_shared<SweepRequest>();
    Command command{.name = "sweep", .help = "Cook many variants of a graph"};
    command.run = [request](const CommonOptions& common) { return runSweep(*request, common); };

    OptionList& options = command.options;
    addGraphOptions(options, request->selection, GraphArgument::Required);
    addSweepOptions(options, request->selection);
    options.addValue("-o,--out", &request->folder, "DIR",
                     "Also copy the results to DIR/<asset name>/<name=value,...>/");
    options.addValue("--csv", &request->csvFile, "FILE.csv", "The table of results; default DIR/sweep.csv");
    options.addValue("--html", &request->htmlFile, "FILE.html", "A report with thumbnails that can be sorted");
    options.addValue("--sheet", &request->sheetFile, "FILE.png", "A contact sheet");
    options.addFlag("--dry-run", &request->dryRun, "List the variants and which are cached, and write nothing");
    options.addFlag("--force", &request->force, "Cook even what the cache holds");
    addShardOption(options, request->selection);
    addSlurmOptions(options, request->slurm);
    addDepfileOptions(options, request->depfile);
    addTraceOption(options, request->traceFile);
    return command;
}

}  // namespace kiln::cli
