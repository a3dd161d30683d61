#include <fmt/core.h>

#include "copies.h"
#include "exports.h"
#include "pipeline/depfile.h"
#include "pipeline/lock_file.h"
#include "pipeline/slurm.h"
#include "pipeline/verify.h"
#include "runtime/bytes.h"
#include "system/files.h"

namespace kiln::cli {
namespace {

struct CookArguments {
    Selection selection;
    Farm farm;
    Depfile depfile;
    std::string folder;
    CookOptions options;
    bool writeMaterials = false;
    bool isFrozen = false;
    bool verifies = false;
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

/// Creates a file for each material that is still the standard grey. It never overwrites one.
void writeMissingMaterials(Report& report) {
    for (const CookedAsset& asset : report.assets) {
        for (const std::filesystem::path& file : asset.missingMaterials) {
            if (system::writeNew(file, runtime::bytesOf(graphs::standardMaterialText()))) {
                report.otherFiles.push_back(file.generic_string());
            }
        }
    }
}

Status run(const CookArguments& arguments, const Common& common) {
    if (arguments.isFrozen && !arguments.selection.isBakeList()) {
        throw UsageError("--frozen is for a bake list, so it takes no GRAPH");
    }
    if (arguments.verifies && arguments.farm.usesSlurm) {
        throw UsageError("--verify compares two cooks on this machine, so it does not go with --slurm");
    }
    Sources sources;
    Report report;
    Trace trace;
    CookOptions options = arguments.options;
    options.force = options.force || arguments.verifies;
    options.trace = arguments.verifies ? &trace : nullptr;
    const Work work = arguments.farm.cook("cook", arguments.selection, common, options, sources, report);
    if (arguments.options.explain) {
        explain(report);
    }
    const bool isShard = !arguments.selection.shard.empty();
    const auto then = [&](bool isWanted, const std::function<void()>& step) {
        isWanted&& report.ok() && report.runStep(step);
    };
    then(arguments.verifies, [&] { verifyCook(work, trace, sources, report); });
    then(arguments.isFrozen, [&] { checkLockFile(work.package.value(), isShard, sources, report); });
    then(work.package && !arguments.isFrozen && !isShard, [&] { writeLockFile(work.package.value(), report); });
    then(arguments.writeMaterials, [&] { writeMissingMaterials(report); });
    then(true, [&] { writeCopies(arguments.folder, report, work.package && !isShard); });
    then(!arguments.folder.empty(), [&] { writeListedExports(work, arguments.folder, report); });
    arguments.depfile.write(sources.workspace, report);
    report.print(common);
    return report.status;
}

}  // namespace

Command cookCommand() {
    const auto arguments = std::make_shared<CookArguments>();
    return {
        "cook", "Cook graphs, or a package's bake list, into the cache",
        joined({arguments->selection.options(true),
                {{"-o,--out", &arguments->folder, "DIR", "Also copy the results to DIR/<asset name>/"},
                 {"--force", &arguments->options.force, "", "Cook even what the cache holds"},
                 {"--explain", &arguments->options.explain, "", "Say why each node ran"},
                 {"--verify", &arguments->verifies, "", "Cook twice, and name the first node that differs"},
                 {"--write-materials", &arguments->writeMaterials, "", "Create missing .mat files beside their graphs"},
                 {"--frozen", &arguments->isFrozen, "", "Fail if any result of the bake list is not as in kiln.lock"},
                 arguments->selection.shardOption()},
                arguments->farm.options(),
                arguments->depfile.options()}),
        [arguments](const Common& common) { return run(*arguments, common); }};
}

}  // namespace kiln::cli
