// Submits, follows and cancels a Slurm job array, by running `sbatch`, `squeue` and `scancel`.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kiln::session {

/// Tasks count from 0 here, and from 1 in Slurm.
class SlurmJobArray {
public:
    /// Submits the job, with `variables` added to its environment. Throws std::runtime_error if `sbatch` refuses it.
    SlurmJobArray(const std::string& script, std::size_t taskCount, const std::vector<std::string>& sbatchArguments,
                  const std::vector<std::string>& variables);

    const std::string& id() const { return id_; }
    std::size_t taskCount() const { return endStates_.size(); }
    /// The state in which a task ended, such as "FAILED". It is empty if no poll has seen the task's end.
    const std::string& endStateOf(std::size_t task) const { return endStates_[task]; }
    std::filesystem::path logOf(std::size_t task) const;
    /// The last lines of a task's log, which must exist.
    std::string logTailOf(std::size_t task) const;

    /// Asks Slurm about the tasks, and returns how many have not ended. Throws std::runtime_error if `squeue` keeps
    /// failing.
    std::size_t poll();
    void cancel() const;

private:
    /// Notes the tasks that have ended, and returns how many others the listing has.
    std::size_t readQueueListing(const std::string& listing);

    std::string id_;
    std::vector<std::string> endStates_;
    int failedPollsInARow_ = 0;
};

}  // namespace kiln::session
