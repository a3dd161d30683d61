#include "report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

namespace kiln::cli {
namespace {

Status statusForOutcome(CookedAsset::Outcome outcome) {
    if (outcome == CookedAsset::Outcome::Cooked) {
        return Status::Done;
    }
    if (outcome == CookedAsset::Outcome::BadInput) {
        return Status::BadInput;
    }
    return Status::MachineFailed;
}

std::string withThousandsCommas(std::uint64_t number) {
    if (number < 1000) {
        return std::to_string(number);
    }
    return fmt::format("{},{:03}", withThousandsCommas(number / 1000), number % 1000);
}

std::vector<std::string> filesOfOutputIn(const Report::FilesByOutput& files, const CookedAsset& asset,
                                         const runtime::Output& output) {
    const auto found = files.find({&asset, output.name});
    if (found == files.end()) {
        return {};
    }
    return found->second;
}

/// Gives a line for the asset, and one for each output with the first file that was written for it.
std::string summariseAsset(const Report& report, const CookedAsset& asset) {
    std::string text = asset.name + paramsSuffix(asset.params);
    if (asset.cookedNodes.empty()) {
        text += ": cached";
    }
    text += "\n";

    for (const runtime::StoredOutput& stored : asset.outputs) {
        text += fmt::format("  {}: {}", stored.output.name, describeOutput(stored.output));
        std::vector<std::string> files = report.copiesOf(asset, stored.output);
        if (files.empty()) {
            files = report.exportsOf(asset, stored.output);
        }
        if (!files.empty()) {
            text += " -> " + files.front();
        }
        text += "\n";
    }
    return text;
}

std::string summariseDryRun(const Report& report) {
    std::size_t missedVariants = 0;
    for (const CookedAsset& asset : report.assets) {
        if (!asset.cookedNodes.empty()) {
            ++missedVariants;
        }
    }
    return fmt::format("{}, of which {} would be cooked\n", counted(report.assets.size(), "variant"),
                       withThousandsCommas(missedVariants));
}

std::size_t countWrittenFiles(const Report& report) {
    // An exported file may be listed for several outputs, and among the other files too.
    std::set<std::string> distinctFiles(report.otherFiles.begin(), report.otherFiles.end());
    for (const auto& [output, files] : report.exportedFiles) {
        distinctFiles.insert(files.begin(), files.end());
    }

    std::size_t count = distinctFiles.size();
    for (const auto& [output, files] : report.copiedFiles) {
        count += files.size();
    }
    return count;
}

std::string summariseTotals(const Report& report) {
    std::size_t cookedNodes = 0;
    std::size_t reusedNodes = 0;
    for (const CookedAsset& asset : report.assets) {
        cookedNodes += asset.cookedNodes.size();
        reusedNodes += asset.reusedNodes.size();
    }
    const std::size_t writtenFiles = countWrittenFiles(report);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - report.startTime;

    const char* prefix = report.ok() ? "" : "failed; ";
    return fmt::format("{}{}: {} cooked, {} reused, {} written, {:.2f} s\n", prefix,
                       counted(report.assets.size(), "asset"), counted(cookedNodes, "node"),
                       withThousandsCommas(reusedNodes), counted(writtenFiles, "file"), elapsed.count());
}

std::string summariseReport(const Report& report) {
    std::string text;
    for (const CookedAsset& asset : report.assets) {
        text += summariseAsset(report, asset);
    }
    if (report.isDryRun) {
        return text + summariseDryRun(report);
    }

    for (const std::string& file : report.otherFiles) {
        text += fmt::format("wrote {}\n", file);
    }
    return text + summariseTotals(report);
}

}  // namespace

void printResult(std::string_view text) { (void)std::fwrite(text.data(), 1, text.size(), stdout); }

void printNote(std::string_view text) { (void)std::fwrite(text.data(), 1, text.size(), stderr); }

std::string counted(std::uint64_t count, std::string_view noun) {
    const char* ending = count == 1 ? "" : "s";
    return fmt::format("{} {}{}", withThousandsCommas(count), noun, ending);
}

std::string describeSize(std::uint64_t bytes) { return describeBytes(static_cast<double>(bytes)); }

std::uint64_t storedBytesOf(const runtime::Output& output) {
    std::uint64_t bytes = 0;
    for (const runtime::Level& level : output.levels) {
        bytes += level.file.bytes;
    }
    return bytes;
}

AssetTotals totalsOf(const CookedAsset& asset) {
    AssetTotals totals;
    for (const runtime::StoredOutput& stored : asset.outputs) {
        totals.triangles += stored.output.levels.at(0).triangles;
        totals.bytes += storedBytesOf(stored.output);
        for (const runtime::Level& level : stored.output.levels) {
            totals.lodError = std::max(totals.lodError, level.error);
        }
    }
    return totals;
}

std::string digestOf(const runtime::StoredOutput& stored) { return sha256(runtime::encodeManifest({stored})); }

std::string describeOutput(const runtime::Output& output) {
    std::string text(runtime::nameOf(output.kind));
    if (output.kind == runtime::OutputKind::Model) {
        text += ", ";
        const std::size_t lastLevel = output.levels.size() - 1;
        for (std::size_t level = 0; level < lastLevel; ++level) {
            text += withThousandsCommas(output.levels[level].triangles) + " / ";
        }
        text += counted(output.levels[lastLevel].triangles, "triangle");
    }
    if (output.animated) {
        text += fmt::format(", {} at {} fps", counted(output.frames, "frame"), output.fps);
    }
    return text + ", " + describeSize(storedBytesOf(output));
}

std::string paramsSuffix(const graphs::Literals& params) {
    if (params.empty()) {
        return "";
    }

    std::string list;
    for (const auto& [name, value] : params) {
        if (!list.empty()) {
            list += ", ";
        }
        list += name + "=" + value.print();
    }
    return " (" + list + ")";
}

bool Report::runStep(const std::function<void()>& step) {
    const Status stepStatus = statusForOutcome(outcomeOf(diagnostics, step));
    status = std::max(status, stepStatus);
    return stepStatus == Status::Done;
}

void Report::runStepIfOk(const std::function<void()>& step) {
    if (ok()) {
        runStep(step);
    }
}

void Report::fail(graphs::Location location, std::string message, std::string suggestion) {
    status = std::max(status, Status::BadInput);
    diagnostics.error(std::move(location), std::move(message), std::move(suggestion));
}

void Report::addResults(std::vector<CookedAsset> results) {
    std::map<std::string, std::size_t> variantsByAsset;
    for (const CookedAsset& asset : results) {
        ++variantsByAsset[asset.name];
    }

    for (CookedAsset& asset : results) {
        status = std::max(status, statusForOutcome(asset.outcome));

        // In a sweep, an error must say which variant it is about.
        const bool hasOtherVariants = variantsByAsset.at(asset.name) > 1;
        for (graphs::Diagnostic diagnostic : asset.diagnostics.all()) {
            if (hasOtherVariants && diagnostic.severity == graphs::Severity::Error) {
                diagnostic.message += paramsSuffix(asset.params);
            }
            diagnostics.add(std::move(diagnostic));
        }

        if (asset.outcome == CookedAsset::Outcome::Cooked) {
            assets.push_back(std::move(asset));
        } else {
            failures.push_back({.assetsBefore = assets.size(), .asset = std::move(asset)});
        }
    }
}

std::vector<const CookedAsset*> Report::allVariants() const {
    std::vector<const CookedAsset*> variants;
    std::size_t nextAsset = 0;
    for (const Failure& failure : failures) {
        for (; nextAsset < failure.assetsBefore; ++nextAsset) {
            variants.push_back(&assets[nextAsset]);
        }
        variants.push_back(&failure.asset);
    }
    for (; nextAsset < assets.size(); ++nextAsset) {
        variants.push_back(&assets[nextAsset]);
    }
    return variants;
}

std::vector<std::string> Report::copiesOf(const CookedAsset& asset, const runtime::Output& output) const {
    return filesOfOutputIn(copiedFiles, asset, output);
}

std::vector<std::string> Report::exportsOf(const CookedAsset& asset, const runtime::Output& output) const {
    return filesOfOutputIn(exportedFiles, asset, output);
}

void Report::printDiagnostics() const {
    for (const graphs::Diagnostic& diagnostic : diagnostics.all()) {
        printNote(render(diagnostic));
    }
}

void Report::print(const CommonOptions& common) const {
    printDiagnostics();
    if (common.json) {
        printAsJson();
    } else if (!common.quiet && !assets.empty()) {
        printResult(summariseReport(*this));
    }
}

}  // namespace kiln::cli
