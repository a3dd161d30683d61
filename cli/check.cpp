// `kiln check`: validates graphs without cooking them.
#include <fmt/core.h>

#include "eval/planner.h"
#include "preview/settings.h"
#include "work.h"

namespace kiln::cli {
namespace {

bool hasAllRequiredInputs(const Request& request) {
    for (const graphs::PortSpec& input : request.graph->inputs) {
        if (input.required && !request.params.contains(input.name)) {
            return false;
        }
    }
    return true;
}

/// Planning evaluates expressions and reads materials and files, which finds what reading the graph alone cannot.
/// A graph that lacks a value cannot be planned, but computing its revision still reads every file that it names.
void checkRequest(const Request& request, Sources& sources) {
    if (hasAllRequiredInputs(request)) {
        makePlan(sources, request.graph, request.params);
    } else {
        sources.revision(*request.graph);
    }
}

/// A cook never reads the `preview` block, so a mistake in that block is only a warning.
void checkPreviewBlock(const graphs::Graph& graph, Report& report) {
    graphs::Diagnostics problems;
    preview::readBlock(graph, problems);
    for (const graphs::Diagnostic& problem : problems.all()) {
        report.diagnostics.warning(problem.location, problem.message, problem.suggestion);
    }
}

void printCheckSummary(const Work& work, const Report& report) {
    if (report.ok()) {
        printResult(fmt::format("{} checked, no errors\n", counted(work.graphs.size(), "graph")));
        return;
    }

    std::size_t errors = 0;
    for (const graphs::Diagnostic& diagnostic : report.diagnostics.all()) {
        if (diagnostic.severity == graphs::Severity::Error) {
            ++errors;
        }
    }
    printNote(counted(errors, "problem") + " to fix\n");
}

Status runCheck(const Selection& selection, const CommonOptions& common) {
    Sources sources;
    Report report;
    const Work work = selectWork(selection, FolderGraphs::All, common, sources, report);
    for (const Request& request : work.requests) {
        report.runStep([&] { checkRequest(request, sources); });
        checkPreviewBlock(*request.graph, report);
    }

    report.print(common);
    if (!common.json && !common.quiet) {
        printCheckSummary(work, report);
    }
    return report.status;
}

}  // namespace

Command checkCommand() {
    const auto selection = std::make_shared<Selection>();
    Command command{.name = "check", .help = "Validate graphs without cooking them"};
    command.run = [selection](const CommonOptions& common) { return runCheck(*selection, common); };
    selection->addGraphOptions(command.options, GraphArgument::Required);
    return command;
}

}  // namespace kiln::cli
