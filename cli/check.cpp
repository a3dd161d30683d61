// `kiln check`: validates graphs without cooking them.
#include <fmt/core.h>

#include "report.h"
#include "shared_options.h"

namespace kiln::cli {
namespace {

void printCheckSummary(const CheckReport& report) {
    if (report.ok()) {
        printResult(fmt::format("{} checked, no errors\n", counted(report.assets.size(), "graph")));
        return;
    }

    std::size_t errors = 0;
    for (const CookMessage& message : report.messages) {
        if (message.isError) {
            ++errors;
        }
    }
    printNote(counted(errors, "problem") + " to fix\n");
}

Status runCheck(const Selection& selection, const CommonOptions& common) {
    const CheckReport report = sessionForOneCall(common).check(selection);
    printReport(report, common);
    if (!common.json && !common.quiet) {
        printCheckSummary(report);
    }
    return report.status;
}

}  // namespace

Command checkCommand() {
    const auto selection = std::make_shared<Selection>();
    Command command{.name = "check", .help = "Validate graphs without cooking them"};
    command.run = [selection](const CommonOptions& common) { return runCheck(*selection, common); };
    addGraphOptions(command.options, *selection, GraphArgument::Required);
    return command;
}

}  // namespace kiln::cli
