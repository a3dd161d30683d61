#pragma once

#include <chrono>

#include "command.h"
#include "eval/cook.h"

namespace kiln::cli {

/// What a command did, and how it ends.
struct Report {
    Status status = Status::Done;
    graphs::Diagnostics diagnostics;
    std::vector<CookedAsset> assets;
    /// Those that failed, each with the number of `assets` that come before it.
    std::vector<std::pair<std::size_t, CookedAsset>> failed;
    bool isDryRun = false;
    /// The copies under `-o`, by entry of `assets` and output.
    std::map<std::pair<const CookedAsset*, std::string>, std::vector<std::string>> files;
    decltype(files) exported;
    std::vector<std::string> otherFiles;
    std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();

    bool ok() const { return status == Status::Done; }
    /// Runs a step, and notes whatever goes wrong in it. Returns whether nothing did.
    bool runStep(const std::function<void()>& step);
    void fail(graphs::Location location, std::string message, std::string suggestion = {});
    void add(std::vector<CookedAsset> cooked);
    /// Cooked and failed ones, in order.
    std::vector<const CookedAsset*> variants() const;

    void printDiagnostics() const;
    /// The diagnostics, and then the JSON object or a summary.
    void print(const Common& common) const;
    std::string json() const;
    std::string summary() const;
};

/// Over all outputs.
struct Totals {
    std::uint64_t triangles = 0;  ///< Of level 0.
    std::uint64_t bytes = 0;
    float lodError = 0;
};

Totals totalsOf(const CookedAsset& asset);
std::string digestOf(const runtime::StoredOutput& stored);

/// "1 node", "2,048 nodes"
std::string counted(std::uint64_t count, std::string_view noun);
/// "model, 512 triangles"
std::string describe(const runtime::Output& output);
std::string describe(const graphs::Literals& params);
std::uint64_t bytesOf(const runtime::Output& output);

void printResult(std::string_view text);
void printNote(std::string_view text);

}  // namespace kiln::cli
