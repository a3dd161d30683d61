#include <fmt/core.h>

#include "copies.h"
#include "requests.h"

namespace kiln::cli {
namespace {

struct CookArguments {
    Selection selection;
    std::string folder;
    CookOptions options;
    bool writeMaterials = false;
};

void explain(const Report& report) {
    for (const CookedAsset& asset : report.assets) {
        for (const auto& [node, reason] : asset.reasons) {
            printNote(fmt::format("{}: `{}` ran: {}\n", asset.name, node, reason));
        }
        if (asset.reasons.empty()) {
            printNote(fmt::format("{}: no node ran: every output was already cooked\n", asset.name));
        }
    }
}

Status run(const CookArguments& arguments, const Common& common) {
    Sources sources;
    Report report;
    cookSelection(arguments.selection, common, arguments.options, sources, report);
    if (arguments.options.explain) {
        explain(report);
    }
    if (report.ok() && arguments.writeMaterials) {
        report.attempt([&] { writeMissingMaterials(report); });
    }
    if (report.ok() && !arguments.folder.empty()) {
        writeCopies(arguments.folder, {}, report);
    }
    report.print(common);
    return report.status;
}

}  // namespace

Command cookCommand() {
    const auto arguments = std::make_shared<CookArguments>();
    std::vector<Option> options = arguments->selection.options();
    options.insert(
        options.end(),
        {{"-o,--out", &arguments->folder, "DIR", "Also copy the results to DIR/<asset name>/"},
         {"--force", &arguments->options.force, "", "Cook even what the cache holds"},
         {"--explain", &arguments->options.explain, "", "Say why each node ran"},
         {"--write-materials", &arguments->writeMaterials, "", "Create missing .mat files beside their graphs"}});
    return {"cook", "Cook graphs into the cache", options,
            [arguments](const Common& common) { return run(*arguments, common); }};
}

}  // namespace kiln::cli
