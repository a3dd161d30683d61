#include "copies.h"
#include "requests.h"

namespace kiln::cli {
namespace {

struct SweepArguments {
    Selection selection;
    std::string folder;
    CookOptions options;
};

Status run(const SweepArguments& arguments, const Common& common) {
    Sources sources;
    Report report;
    cookSelection(arguments.selection, common, arguments.options, sources, report);
    if (!arguments.folder.empty()) {
        writeCopies(arguments.folder, arguments.selection.variedInputs(), report);
    }
    report.print(common);
    return report.status;
}

}  // namespace

Command sweepCommand() {
    const auto arguments = std::make_shared<SweepArguments>();
    std::vector<Option> options = arguments->selection.options();
    options.insert(options.end(), {arguments->selection.varyOption(),
                                   {"-o,--out", &arguments->folder, "DIR",
                                    "Also copy the results to DIR/<asset name>/<name=value,...>/"},
                                   {"--force", &arguments->options.force, "", "Cook even what the cache holds"}});
    return {"sweep", "Cook every combination of some inputs' values", options,
            [arguments](const Common& common) { return run(*arguments, common); }};
}

}  // namespace kiln::cli
