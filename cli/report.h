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
    /// The copies under `-o`, by entry of `assets` and output.
    std::map<std::pair<const CookedAsset*, std::string>, std::vector<std::string>> files;
    std::vector<std::string> otherFiles;
    std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();

    bool ok() const { return status == Status::Done; }
    /// Runs a step, and notes whatever goes wrong in it. Returns whether nothing did.
    bool attempt(const std::function<void()>& step);
    void add(std::vector<CookedAsset> cooked);

    void printDiagnostics() const;
    /// The diagnostics, and then the JSON object or a summary.
    void print(const Common& common) const;
    std::string json() const;
    std::string summary() const;
};

/// "1 node", "2,048 nodes"
std::string counted(std::uint64_t count, std::string_view noun);
/// "model, 512 triangles"
std::string describe(const runtime::Output& output);
std::string describe(const graphs::Literals& params);
std::uint64_t bytesOf(const runtime::Output& output);

void printResult(std::string_view text);
void printNote(std::string_view text);

}  // namespace kiln::cli
