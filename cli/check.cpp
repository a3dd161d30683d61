#include <fmt/core.h>

#include "eval/planner.h"
#include "preview/settings.h"
#include "requests.h"

namespace kiln::cli {
namespace {

/// Planning settles expressions and reads materials and files, which finds what reading the graph alone cannot.
void check(const Request& request, Sources& sources) {
    const auto hasValue = [&](const graphs::PortSpec& input) {
        return !input.required || request.params.contains(input.name);
    };
    if (std::ranges::all_of(request.graph->inputs, hasValue)) {
        makePlan(sources, request.graph, request.params);
    } else {
        sources.revision(*request.graph);
    }
}

/// A cook never reads the `preview` block, so what is wrong with it only warns.
void checkPreviewBlock(const graphs::Graph& graph, Report& report) {
    graphs::Diagnostics problems;
    preview::readBlock(graph, problems);
    for (const graphs::Diagnostic& problem : problems.all()) {
        report.diagnostics.warning(problem.location, problem.message, problem.suggestion);
    }
}

Status run(const Selection& selection, const Common& common) {
    Sources sources;
    Report report;
    const Work work = selectWork(selection, false, common, sources, report);
    for (const Request& request : work.requests) {
        report.runStep([&] { check(request, sources); });
        checkPreviewBlock(*request.graph, report);
    }
    report.print(common);
    if (!common.json && !common.quiet) {
        const auto errors = static_cast<std::size_t>(
            std::ranges::count(report.diagnostics.all(), graphs::Severity::Error, &graphs::Diagnostic::severity));
        report.ok() ? printResult(fmt::format("{} checked, no errors\n", counted(work.graphs.size(), "graph")))
                    : printNote(counted(errors, "problem") + " to fix\n");
    }
    return report.status;
}

}  // namespace

Command checkCommand() {
    const auto selection = std::make_shared<Selection>();
    return {"check", "Validate graphs without cooking them", selection->options(),
            [selection](const Common& common) { return run(*selection, common); }};
}

}  // namespace kiln::cli
