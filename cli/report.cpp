#include "report.h"

#include <fmt/core.h>

namespace kiln::cli {
namespace {

Status statusOf(CookedAsset::Outcome outcome) {
    return std::array{Status::Done, Status::BadInput, Status::MachineFailed}.at(static_cast<std::size_t>(outcome));
}

std::string grouped(std::uint64_t number) {
    return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

}  // namespace

void printResult(std::string_view text) { (void)std::fwrite(text.data(), 1, text.size(), stdout); }
void printNote(std::string_view text) { (void)std::fwrite(text.data(), 1, text.size(), stderr); }

std::string counted(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::uint64_t bytesOf(const runtime::Output& output) {
    std::uint64_t bytes = 0;
    for (const runtime::Level& level : output.levels) {
        bytes += level.file.bytes;
    }
    return bytes;
}

Totals totalsOf(const CookedAsset& asset) {
    Totals totals;
    for (const runtime::StoredOutput& stored : asset.outputs) {
        totals.triangles += stored.output.levels.at(0).triangles;
        totals.bytes += bytesOf(stored.output);
        totals.lodError =
            std::max(totals.lodError, std::ranges::max(stored.output.levels, {}, &runtime::Level::error).error);
    }
    return totals;
}

std::string digestOf(const runtime::StoredOutput& stored) { return sha256(runtime::encodeManifest({stored})); }

std::string describe(const runtime::Output& output) {
    std::string text(nameOf(output.kind));
    if (output.kind == runtime::OutputKind::Model) {
        text += ", ";
        std::for_each(output.levels.begin(), output.levels.end() - 1,
                      [&](const runtime::Level& level) { text += grouped(level.triangles) + " / "; });
        text += counted(output.levels.back().triangles, "triangle");
    }
    if (output.animated) {
        text += fmt::format(", {} at {} fps", counted(output.frames, "frame"), output.fps);
    }
    return text + ", " + describeBytes(static_cast<double>(bytesOf(output)));
}

std::string describe(const graphs::Literals& params) {
    std::string text;
    for (const auto& [name, value] : params) {
        text += fmt::format("{}{}={}", text.empty() ? " (" : ", ", name, value.print());
    }
    return text.empty() ? text : text + ")";
}

bool Report::runStep(const std::function<void()>& step) {
    const Status outcome = statusOf(kiln::outcomeOf(diagnostics, step));
    status = std::max(status, outcome);
    return outcome == Status::Done;
}

void Report::fail(graphs::Location location, std::string message, std::string suggestion) {
    status = std::max(status, Status::BadInput);
    diagnostics.error(std::move(location), std::move(message), std::move(suggestion));
}

std::vector<const CookedAsset*> Report::variants() const {
    std::vector<const CookedAsset*> all;
    auto failure = failed.begin();
    for (std::size_t at = 0; at <= assets.size(); ++at) {
        for (; failure != failed.end() && failure->first == at; ++failure) {
            all.push_back(&failure->second);
        }
        if (at < assets.size()) {
            all.push_back(&assets[at]);
        }
    }
    return all;
}

void Report::add(std::vector<CookedAsset> cooked) {
    std::map<std::string, std::size_t> variants;
    std::ranges::for_each(cooked, [&](const CookedAsset& asset) { ++variants[asset.name]; });
    for (CookedAsset& asset : cooked) {
        status = std::max(status, statusOf(asset.outcome));
        // In a sweep, an error must say which variant it is about.
        const bool isVariant = variants.at(asset.name) > 1;
        for (graphs::Diagnostic diagnostic : asset.diagnostics.all()) {
            diagnostic.message +=
                isVariant && diagnostic.severity == graphs::Severity::Error ? describe(asset.params) : "";
            diagnostics.add(std::move(diagnostic));
        }
        if (asset.outcome == CookedAsset::Outcome::Cooked) {
            assets.push_back(std::move(asset));
        } else {
            failed.emplace_back(assets.size(), std::move(asset));
        }
    }
}

void Report::printDiagnostics() const {
    for (const graphs::Diagnostic& diagnostic : diagnostics.all()) {
        printNote(render(diagnostic));
    }
}

std::string Report::summary() const {
    std::string text;
    std::size_t cooked = 0;
    std::size_t reused = 0;
    std::set<std::string> distinct(otherFiles.begin(), otherFiles.end());
    std::ranges::for_each(exported,
                          [&](const auto& output) { distinct.insert(output.second.begin(), output.second.end()); });
    std::size_t written = distinct.size();
    for (const CookedAsset& asset : assets) {
        text +=
            fmt::format("{}{}{}\n", asset.name, describe(asset.params), asset.cookedNodes.empty() ? ": cached" : "");
        for (const runtime::StoredOutput& stored : asset.outputs) {
            const auto copies = files.find({&asset, stored.output.name});
            const auto exports = exported.find({&asset, stored.output.name});
            text += fmt::format("  {}: {}{}\n", stored.output.name, describe(stored.output),
                                copies != files.end()       ? " -> " + copies->second.front()
                                : exports != exported.end() ? " -> " + exports->second.front()
                                                            : "");
            written += copies != files.end() ? copies->second.size() : 0;
        }
        cooked += asset.cookedNodes.size();
        reused += asset.reusedNodes.size();
    }
    if (isDryRun) {
        const auto missed =
            std::ranges::count_if(assets, [](const CookedAsset& asset) { return !asset.cookedNodes.empty(); });
        return text + fmt::format("{}, of which {} would be cooked\n", counted(assets.size(), "variant"),
                                  grouped(static_cast<std::size_t>(missed)));
    }
    for (const std::string& file : otherFiles) {
        text += fmt::format("wrote {}\n", file);
    }
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - started;
    return text + fmt::format("{}{}: {} cooked, {} reused, {} written, {:.2f} s\n", ok() ? "" : "failed; ",
                              counted(assets.size(), "asset"), counted(cooked, "node"), grouped(reused),
                              counted(written, "file"), seconds.count());
}

void Report::print(const Common& common) const {
    printDiagnostics();
    if (common.json) {
        printResult(json());
    } else if (!common.quiet && !assets.empty()) {
        printResult(summary());
    }
}

}  // namespace kiln::cli
