#include "session/slurm_job.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "system/process.h"
#include "text/source.h"

namespace kiln::session {
namespace {

std::string withoutTrailingBlanks(std::string text) {
    while (text.ends_with(' ') || text.ends_with('\n')) {
        text.pop_back();
    }
    return text;
}

/// Returns the text after a separator that a search has found, or all of the text if the search found none.
std::string textAfterSeparator(const std::string& text, std::size_t separatorPosition) {
    if (separatorPosition == std::string::npos) {
        return text;
    }
    return text.substr(separatorPosition + 1);
}

/// The job's id is at the start of the last line, because warnings may come before it.
std::string jobIdInSbatchOutput(const std::string& output) {
    const std::string lastLine = textAfterSeparator(output, output.rfind('\n'));
    return lastLine.substr(0, lastLine.find_first_not_of("0123456789"));
}

bool isSlurmEndState(const std::string& state) {
    constexpr std::array endStates{"COMPLETED", "FAILED",    "CANCELLED", "TIMEOUT",  "OUT_OF_MEMORY",
                                   "NODE_FAIL", "BOOT_FAIL", "DEADLINE",  "PREEMPTED"};
    return std::find(endStates.begin(), endStates.end(), state) != endStates.end();
}

}  // namespace

SlurmJobArray::SlurmJobArray(const std::string& script, std::size_t taskCount,
                             const std::vector<std::string>& sbatchArguments, const std::vector<std::string>& variables)
    : endStates_(taskCount) {
    std::vector<std::string> words{"sbatch", "--parsable", "--job-name=kiln", "--output=kiln-%A_%a.log"};
    words.insert(words.end(), sbatchArguments.begin(), sbatchArguments.end());
    words.push_back(fmt::format("--array=1-{}", taskCount));
    words.push_back("--wrap=" + script);

    const system::Finished sbatch = system::runProgram(words, variables);
    const std::string output = withoutTrailingBlanks(sbatch.output);
    id_ = jobIdInSbatchOutput(output);
    if (sbatch.status != 0 || id_.empty()) {
        throw std::runtime_error("sbatch refused the job: " + output);
    }
}

std::filesystem::path SlurmJobArray::logOf(std::size_t task) const {
    return fmt::format("kiln-{}_{}.log", id_, task + 1);
}

std::string SlurmJobArray::logTailOf(std::size_t task) const {
    constexpr std::size_t mostBytes = 2000;

    std::string log = graphs::readBytes(logOf(task));
    if (log.size() > mostBytes) {
        const std::size_t lineEnd = log.find('\n', log.size() - mostBytes);
        log = textAfterSeparator(log, lineEnd);
    }
    return withoutTrailingBlanks(std::move(log));
}

void SlurmJobArray::cancel() const { system::runProgram({"scancel", id_}); }

std::size_t SlurmJobArray::poll() {
    constexpr int mostFailedPolls = 20;

    const system::Finished squeue =
        system::runProgram({"squeue", "--noheader", "--array", "--states=all", "--jobs=" + id_, "--format=%K %T"});

    // Slurm forgets a job some minutes after its end, and then calls its id invalid.
    const bool isForgotten = squeue.output.find("Invalid job id") != std::string::npos;
    if (squeue.status == 0 || isForgotten) {
        failedPollsInARow_ = 0;
        return readQueueListing(squeue.output);
    }

    ++failedPollsInARow_;
    if (failedPollsInARow_ >= mostFailedPolls) {
        const std::string output = withoutTrailingBlanks(squeue.output);
        throw std::runtime_error(fmt::format("squeue keeps failing, and job {} may still run: {}", id_, output));
    }
    return taskCount();
}

// A task's line has its number, a space and its state. Any other line is ignored.
std::size_t SlurmJobArray::readQueueListing(const std::string& listing) {
    std::size_t unfinishedTasks = 0;
    std::istringstream lines(listing);
    std::string line;
    while (std::getline(lines, line)) {
        const std::size_t taskNumber = std::strtoul(line.c_str(), nullptr, /*base=*/10);
        if (taskNumber < 1 || taskNumber > taskCount()) {
            continue;
        }

        const std::string state = textAfterSeparator(line, line.find(' '));
        if (isSlurmEndState(state)) {
            endStates_[taskNumber - 1] = state;
        } else {
            ++unfinishedTasks;
        }
    }
    return unfinishedTasks;
}

}  // namespace kiln::session
