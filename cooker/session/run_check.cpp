// `Session::check`: validates graphs without cooking them.
#include "eval/planner.h"
#include "preview/settings.h"
#include "session/run.h"
#include "session/work.h"

namespace kiln::session {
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
void checkPreviewBlock(const graphs::Graph& graph, DraftReport& report) {
    graphs::Diagnostics problems;
    preview::readBlock(graph, problems);
    for (const graphs::Diagnostic& problem : problems.all()) {
        report.diagnostics.warning(problem.location, problem.message, problem.suggestion);
    }
}

}  // namespace

void runCheck(const Selection& selection, Call& call, CheckReport& result) {
    const Work work = selectWork(selection, FolderGraphs::All, call);
    for (const graphs::GraphPtr& graph : work.graphs) {
        result.assets.push_back(graph->asset.name);
    }

    for (const Request& request : work.requests) {
        call.report.runStep([&] { checkRequest(request, call.sources); });
        checkPreviewBlock(*request.graph, call.report);
    }
}

}  // namespace kiln::session
