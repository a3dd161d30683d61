// `--slurm`: cooks a selection as a Slurm job array, in which each task is one shard.
#pragma once

#include "work.h"

namespace kiln::cli {

struct Farm {
    bool usesSlurm = false;
    std::optional<int> tasks;
    std::vector<std::string> sbatchArguments;

    void addOptions(OptionList& options);

    /// Selects and cooks, on this machine or on the farm. `command` is the subcommand that the tasks run. Results come
    /// back through the cache, and a task that failed is reported with its log.
    Work cook(const std::string& command, const Selection& selection, const CommonOptions& common,
              const CookOptions& options, Sources& sources, Report& report) const;
};

}  // namespace kiln::cli
