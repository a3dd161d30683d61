#pragma once

#include "selection.h"

namespace kiln::cli {

/// Cooks a selection as a Slurm job array, of which each task is one shard.
struct Farm {
    bool usesSlurm = false;
    std::optional<int> tasks;
    std::vector<std::string> sbatchArguments;

    std::vector<Option> options();

    /// Selects and cooks, here or on the farm. `command` is the subcommand that the tasks run. Results come back
    /// through the cache, and a task that failed is reported with its log.
    Work cook(const std::string& command, const Selection& selection, const Common& common, const CookOptions& options,
              Sources& sources, Report& report) const;
};

}  // namespace kiln::cli
