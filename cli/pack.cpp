#include "eval/pack.h"

#include "pipeline/depfile.h"
#include "requests.h"

namespace kiln::cli {
namespace {

struct PackArguments {
    Selection selection;
    Depfile depfile;
    std::string file;
};

Status run(const PackArguments& arguments, const Common& common) {
    Sources sources;
    Report report;
    cookSelection(arguments.selection, common, {}, sources, report);
    if (report.ok() && report.runStep([&] { packAssets(report.assets, arguments.file); })) {
        report.otherFiles.push_back(arguments.file);
    }
    arguments.depfile.write(sources.workspace, report);
    report.print(common);
    return report.status;
}

}  // namespace

Command packCommand() {
    const auto arguments = std::make_shared<PackArguments>();
    return {"pack", "Put assets and their variants into one file that the loader opens",
            joined({arguments->selection.options(true),
                    arguments->selection.sweepOptions(),
                    {{"-o,--out", &arguments->file, "FILE.kpack", "The pack", true}},
                    arguments->depfile.options()}),
            [arguments](const Common& common) { return run(*arguments, common); }};
}

}  // namespace kiln::cli
