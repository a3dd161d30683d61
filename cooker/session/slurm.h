// Cooks a selection as a Slurm job array, in which each task is one shard.
#pragma once

#include "session/work.h"

namespace kiln::session {

/// Selects and cooks, on this machine or on the farm. `command` is the subcommand that the tasks run. Results come
/// back through the cache, and a task that failed is reported with its log.
Work cookHereOrOnSlurm(const std::string& command, const Selection& selection, const SlurmOptions& slurm,
                       const CookOptions& options, Call& call);

}  // namespace kiln::session
