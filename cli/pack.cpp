// `kiln pack`: puts assets and their variants into one file that the loader opens.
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

Status runPack(const PackArguments& arguments, const CommonOptions& common) {
    Sources sources;
    Report report;
    cookSelection(arguments.selection, common, CookOptions(), sources, report);
    report.runStepIfOk([&] {
        packAssets(report.assets, arguments.file);
        report.otherFiles.push_back(arguments.file);
    });

    arguments.depfile.write(sources.workspace, report);
    report.print(common);
    return report.status;
}

}  // namespace

Command packCommand() {
    const auto arguments = std::make_shared<PackArguments>();
    Command command{.name = "pack", .help = "Put assets and their variants into one file that the loader opens"};
    command.run = [arguments](const CommonOptions& common) { return runPack(*arguments, common); };

    OptionList& options = command.options;
    arguments->selection.addGraphOptions(options, GraphArgument::DefaultsToBakeList);
    arguments->selection.addSweepOptions(options);
    options.addRequiredValue("-o,--out", &arguments->file, "FILE.kpack", "The pack");
    arguments->depfile.addOptions(options);
    return command;
}

}  // namespace kiln::cli
