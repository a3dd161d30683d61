#include "eval/pack.h"

#include "requests.h"

namespace kiln::cli {
namespace {

struct PackArguments {
    Selection selection;
    std::string file;
};

Status run(const PackArguments& arguments, const Common& common) {
    Sources sources;
    Report report;
    cookSelection(arguments.selection, common, {}, sources, report);
    if (report.ok() && report.attempt([&] { packAssets(report.assets, arguments.file); })) {
        report.otherFiles.push_back(arguments.file);
    }
    report.print(common);
    return report.status;
}

}  // namespace

Command packCommand() {
    const auto arguments = std::make_shared<PackArguments>();
    std::vector<Option> options = arguments->selection.options();
    options.insert(options.end(),
                   {arguments->selection.varyOption(), {"-o,--out", &arguments->file, "FILE.kpack", "The pack", true}});
    return {"pack", "Put assets and their variants into one file that the loader opens", options,
            [arguments](const Common& common) { return run(*arguments, common); }};
}

}  // namespace kiln::cli
