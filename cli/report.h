// What a command did and how it ends, and the words in which that is printed.
#pragma once

#include <chrono>
#include <compare>
#include <map>

#include "command.h"
#include "eval/cook.h"

namespace kiln::cli {

struct Report {
    /// A variant that failed to cook.
    struct Failure {
        std::size_t assetsBefore = 0;  ///< How many entries of `assets` were requested before this variant.
        CookedAsset asset;
    };

    /// One output of one entry of `assets`.
    struct OutputKey {
        const CookedAsset* asset = nullptr;
        std::string output;

        auto operator<=>(const OutputKey&) const = default;
    };
    using FilesByOutput = std::map<OutputKey, std::vector<std::string>>;

    Status status = Status::Done;
    graphs::Diagnostics diagnostics;
    std::vector<CookedAsset> assets;  ///< The variants that were cooked.
    std::vector<Failure> failures;
    bool isDryRun = false;
    FilesByOutput copiedFiles;  ///< The copies under `-o`.
    FilesByOutput exportedFiles;
    std::vector<std::string> otherFiles;
    std::chrono::steady_clock::time_point startTime = std::chrono::steady_clock::now();

    bool ok() const { return status == Status::Done; }
    /// Runs a step, and notes whatever the step throws. Returns false if it threw.
    bool runStep(const std::function<void()>& step);
    /// Like `runStep`, but skips the step if anything has failed so far.
    void runStepIfOk(const std::function<void()>& step);
    /// Notes an error in the user's input.
    void fail(graphs::Location location, std::string message, std::string suggestion = {});
    /// Sorts the results of a cook into `assets` and `failures`, and takes over their diagnostics.
    void addResults(std::vector<CookedAsset> results);

    /// Both the cooked and the failed variants, in the order in which they were requested.
    std::vector<const CookedAsset*> allVariants() const;
    std::vector<std::string> copiesOf(const CookedAsset& asset, const runtime::Output& output) const;
    std::vector<std::string> exportsOf(const CookedAsset& asset, const runtime::Output& output) const;

    void printDiagnostics() const;
    void printAsJson() const;
    /// Prints the diagnostics, and then the JSON object or a summary.
    void print(const CommonOptions& common) const;
};

/// The figures for all of an asset's outputs together.
struct AssetTotals {
    std::uint64_t triangles = 0;  ///< Only level 0 counts.
    std::uint64_t bytes = 0;
    float lodError = 0;  ///< The largest error of any level.
};

AssetTotals totalsOf(const CookedAsset& asset);
/// The digest that a manifest with only this output would have.
std::string digestOf(const runtime::StoredOutput& stored);
/// The size of the files of all the output's levels.
std::uint64_t storedBytesOf(const runtime::Output& output);

/// Gives text such as "1 node" or "2,048 nodes".
std::string counted(std::uint64_t count, std::string_view noun);
std::string describeSize(std::uint64_t bytes);
/// Gives text such as "model, 512 triangles", followed by the output's size.
std::string describeOutput(const runtime::Output& output);
/// Gives text such as " (count=100, seed=2)" to put after an asset's name, or nothing if there are no parameters.
std::string paramsSuffix(const graphs::Literals& params);

/// Writes to standard output.
void printResult(std::string_view text);
/// Writes to standard error.
void printNote(std::string_view text);

}  // namespace kiln::cli
