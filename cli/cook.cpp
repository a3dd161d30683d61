// `kiln cook`: cooks graphs, or a package's bake list, into the cache.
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
    bool force = false;
    bool explain = false;
    bool verify = false;
    bool writeMaterials = false;
    bool frozen = false;
};

void printWhyNodesRan(const Report& report) {
    for (const CookedAsset& asset : report.assets) {
        for (const CookedAsset::Reason& reason : asset.reasons) {
            printNote(fmt::format("{}: `{}` ran: {}\n", asset.name, reason.node, reason.explanation));
        }
        if (asset.reasons.empty()) {
            printNote(fmt::format("{}: no node ran: every output was already cooked\n", asset.name));
        }
    }
}

/// Creates a file for each material that is still the standard grey. It never overwrites a file.
void writeMissingMaterials(Report& report) {
    const std::string text = graphs::standardMaterialText();
    for (const CookedAsset& asset : report.assets) {
        for (const std::filesystem::path& file : asset.missingMaterials) {
            const bool isWritten = system::writeNew(file, runtime::bytesOf(text));
            if (isWritten) {
                report.otherFiles.push_back(file.generic_string());
            }
        }
    }
}

/// Writes the files that follow from a cook, and stops at the first step that fails.
void writeCookResults(const CookArguments& arguments, const Work& work, Sources& sources, Report& report) {
    const bool isShard = !arguments.selection.shard.empty();
    const bool isWholeBakeList = work.package.has_value() && !isShard;

    if (arguments.frozen) {
        report.runStepIfOk([&] { checkLockFile(work.package.value(), isShard, sources, report); });
    } else if (isWholeBakeList) {
        report.runStepIfOk([&] { writeLockFile(work.package.value(), report); });
    }

    if (arguments.writeMaterials) {
        report.runStepIfOk([&] { writeMissingMaterials(report); });
    }

    if (!arguments.folder.empty()) {
        if (isWholeBakeList) {
            report.runStepIfOk([&] { removeUnlistedCopies(arguments.folder, report); });
        }
        report.runStepIfOk([&] { writeCopies(arguments.folder, report); });
        report.runStepIfOk([&] { writeListedExports(work, arguments.folder, report); });
    }
    arguments.depfile.write(sources.workspace, report);
}

Status runCook(const CookArguments& arguments, const CommonOptions& common) {
    if (arguments.frozen && !arguments.selection.isBakeList()) {
        throw UsageError("--frozen is for a bake list, so it takes no GRAPH");
    }
    if (arguments.verify && arguments.farm.usesSlurm) {
        throw UsageError("--verify compares two cooks on this machine, so it does not go with --slurm");
    }

    Sources sources;
    Report report;
    Trace trace;
    CookOptions options{.force = arguments.force, .explain = arguments.explain};
    if (arguments.verify) {
        // Only the nodes that run are traced, so all of them must run.
        options.force = true;
        options.trace = &trace;
    }
    const Work work = arguments.farm.cook("cook", arguments.selection, common, options, sources, report);

    if (arguments.explain) {
        printWhyNodesRan(report);
    }
    if (arguments.verify) {
        report.runStepIfOk([&] { verifyCook(work, trace, sources, report); });
    }
    writeCookResults(arguments, work, sources, report);

    report.print(common);
    return report.status;
}

}  // namespace

Command cookCommand() {
    const auto arguments = std::make_shared<CookArguments>();
    Command command{.name = "cook", .help = "Cook graphs, or a package's bake list, into the cache"};
    command.run = [arguments](const CommonOptions& common) { return runCook(*arguments, common); };

    OptionList& options = command.options;
    arguments->selection.addGraphOptions(options, GraphArgument::DefaultsToBakeList);
    options.addValue("-o,--out", &arguments->folder, "DIR", "Also copy the results to DIR/<asset name>/");
    options.addFlag("--force", &arguments->force, "Cook even what the cache holds");
    options.addFlag("--explain", &arguments->explain, "Say why each node ran");
    options.addFlag("--verify", &arguments->verify, "Cook twice, and name the first node that differs");
    options.addFlag("--write-materials", &arguments->writeMaterials, "Create missing .mat files beside their graphs");
    options.addFlag("--frozen", &arguments->frozen, "Fail if any result of the bake list is not as in kiln.lock");
    arguments->selection.addShardOption(options);
    arguments->farm.addOptions(options);
    arguments->depfile.addOptions(options);
    return command;
}

}  // namespace kiln::cli
