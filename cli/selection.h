// From the words on a command line to the variants that they mean.
#pragma once

#include "procgraph/bake_list.h"
#include "report.h"

namespace kiln::cli {

/// The graphs and parameters that a command was given.
struct Selection {
    std::vector<std::string> graphs;
    std::vector<std::string> params;
    std::string paramsFile;
    std::vector<std::string> varied;
    std::string table;
    std::optional<int> random;
    std::optional<int> randomSeed;
    std::string shard;

    /// GRAPH..., -p and --params.
    std::vector<Option> options(bool defaultsToBakeList = false);
    Option varyOption();
    /// --vary, --table, --random and --random-seed.
    std::vector<Option> sweepOptions();
    Option shardOption();

    /// Throws UsageError if a `-p` or `--vary` is not NAME=VALUE, an input is varied twice, or the like.
    void validate() const;
    bool isBakeList() const;
    /// The words that select the same again.
    std::vector<std::string> arguments() const;
};

struct Work {
    std::vector<graphs::GraphPtr> graphs;  ///< Those that could be read.
    std::vector<Request> requests;
    std::vector<std::shared_ptr<const graphs::BakeRules>> rules;  ///< For each request; null where there is none.
    std::optional<std::filesystem::path> package;                 ///< If this is its bake list, or a shard of it.
};

/// Reports what is wrong. Each graph gets the parameters that it has inputs for; one that no graph has is an error.
/// With `cookableOnly` a folder gives only the graphs whose inputs all have defaults.
Work selectWork(const Selection& selection, bool cookableOnly, const Common& common, Sources& sources, Report& report);

/// `--cache`, else the default for a package, or outside any.
std::filesystem::path cacheFor(const Common& common, const std::optional<std::filesystem::path>& package);

}  // namespace kiln::cli
