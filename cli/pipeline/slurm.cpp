#include "pipeline/slurm.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "pipeline/slurm_job.h"
#include "progress_bar.h"
#include "requests.h"
#include "system/process.h"

namespace kiln::cli {
namespace {

void validateFarmOptions(const Farm& farm, const Selection& selection) {
    bool isValid = false;
    if (farm.usesSlurm) {
        isValid = selection.shard.empty() && farm.tasks.value_or(1) >= 1;
    } else {
        isValid = !farm.tasks && farm.sbatchArguments.empty();
    }

    if (!isValid) {
        throw UsageError(
            "--slurm makes its own shards, as many as --slurm-tasks says; that and --slurm-arg go with it");
    }
}

std::string quoteForShell(const std::string& word) {
    std::string quoted = "'";
    for (const char letter : word) {
        if (letter == '\'') {
            // This ends the quoted text, adds an escaped quote, and starts quoted text again.
            quoted += "'\\''";
        } else {
            quoted += letter;
        }
    }
    return quoted + "'";
}

/// The shell command with which each task cooks its own shard.
std::string slurmTaskScript(const std::string& command, const Selection& selection, const CommonOptions& common,
                            const CookOptions& options, std::size_t taskCount) {
    std::vector<std::string> words{system::thisProgram().string(), command};
    const std::vector<std::string> selectionWords = selection.toArguments();
    words.insert(words.end(), selectionWords.begin(), selectionWords.end());
    if (!common.cache.empty()) {
        words.push_back("--cache=" + common.cache);
    }
    if (!common.maxMemory.empty()) {
        words.push_back("--max-memory=" + common.maxMemory);
    }
    if (common.remote.readOnly) {
        words.emplace_back("--remote-read-only");
    }
    if (options.force) {
        words.emplace_back("--force");
    }

    std::string script = "exec ";
    for (const std::string& word : words) {
        script += quoteForShell(word) + " ";
    }

    // The rest is not quoted, so that the task's shell expands Slurm's variables.
    std::string threadsOption = "${SLURM_CPUS_ON_NODE:+-j $SLURM_CPUS_ON_NODE}";
    if (common.threads) {
        threadsOption = fmt::format("-j {}", *common.threads);
    }
    return script + fmt::format("--quiet {} --shard $SLURM_ARRAY_TASK_ID/{}", threadsOption, taskCount);
}

/// The URL goes through the environment, because it may hold a password and anyone may read a job's script.
void passRemoteToTasks(const CommonOptions& common) {
    std::string url = common.remote.url;
    if (url.empty()) {
        url = system::environment("KILN_REMOTE");
    }
    system::setEnvironment("KILN_REMOTE", url);
}

void sleepUnlessInterrupted(std::chrono::milliseconds duration, const std::atomic<bool>& interrupted) {
    constexpr std::chrono::milliseconds checkInterval(50);
    std::chrono::milliseconds slept(0);
    while (slept < duration && !interrupted) {
        std::this_thread::sleep_for(checkInterval);
        slept += checkInterval;
    }
}

/// Returns false if the wait was interrupted.
bool waitForSlurmJob(SlurmJobArray& job, const std::atomic<bool>& interrupted, const CommonOptions& common) {
    constexpr std::chrono::milliseconds firstPause(200);
    constexpr std::chrono::milliseconds longestPause(10'000);

    ProgressBar bar("Slurm job " + job.id(), common);
    const ProgressBar::Callback showProgress = bar.callback();

    std::chrono::milliseconds pause = firstPause;
    while (!interrupted) {
        const std::size_t unfinishedTasks = job.poll();
        if (unfinishedTasks == 0) {
            return true;
        }
        if (showProgress) {
            showProgress(job.taskCount() - unfinishedTasks, job.taskCount());
        }

        // The pauses grow, so that a short job is noticed soon and a long one does not keep the controller busy.
        sleepUnlessInterrupted(pause, interrupted);
        pause = std::min(pause * 5 / 4, longestPause);
    }
    return false;
}

std::string describeTaskLog(const SlurmJobArray& job, std::size_t task) {
    constexpr std::string_view indentedNewLine = "\n    ";

    std::error_code ignored;
    if (!std::filesystem::exists(job.logOf(task), ignored)) {
        return "it left no log here; the nodes must see this folder";
    }

    std::string text = fmt::format("its log is {}:{}", job.logOf(task).string(), indentedNewLine);
    for (const char letter : job.logTailOf(task)) {
        if (letter == '\n') {
            text += indentedNewLine;
        } else {
            text += letter;
        }
    }
    return text;
}

/// Reports each task that is known to have failed, and removes the logs of the others.
void reportFailedTasks(const SlurmJobArray& job, Report& report) {
    for (std::size_t task = 0; task < job.taskCount(); ++task) {
        const std::string& state = job.endStateOf(task);
        if (state.empty() || state == "COMPLETED") {
            std::error_code ignored;
            std::filesystem::remove(job.logOf(task), ignored);
        } else {
            const std::string message = fmt::format("task {} of Slurm job {} ended as {}", task + 1, job.id(), state);
            report.fail({}, message, describeTaskLog(job, task));
        }
    }
}

}  // namespace

void Farm::addOptions(OptionList& options) {
    options.addFlag("--slurm", &usesSlurm, "Cook as a Slurm job array, and wait for it");
    options.addValue("--slurm-tasks", &tasks, "N", "How many tasks; default one for each variant, up to 100");
    options.addValue("--slurm-arg", &sbatchArguments, "ARG", "Passed to sbatch, as in --slurm-arg=--partition=bake");
}

Work Farm::cook(const std::string& command, const Selection& selection, const CommonOptions& common,
                const CookOptions& options, Sources& sources, Report& report) const {
    constexpr int defaultTaskLimit = 100;

    validateFarmOptions(*this, selection);
    const bool isDryRun = options.misses == CookOptions::Misses::Report;
    if (!usesSlurm || isDryRun) {
        return cookSelection(selection, common, options, sources, report);
    }

    Work work = selectWork(selection, FolderGraphs::Cookable, common, sources, report);
    if (!report.ok() || work.requests.empty()) {
        return work;
    }

    // The lease keeps `gc` from removing the tasks' results before they are gathered.
    const Store store(work.requests.front().cache);
    const Lease lease(store);

    passRemoteToTasks(common);
    const auto taskLimit = static_cast<std::size_t>(tasks.value_or(defaultTaskLimit));
    const std::size_t taskCount = std::min(work.requests.size(), taskLimit);
    const std::atomic<bool>& interrupted = system::catchInterrupts();
    SlurmJobArray job(slurmTaskScript(command, selection, common, options, taskCount), taskCount, sbatchArguments);
    if (!common.quiet) {
        printNote(fmt::format("submitted Slurm job {} with {}\n", job.id(), counted(taskCount, "task")));
    }

    const bool hasEnded = waitForSlurmJob(job, interrupted, common);
    if (!hasEnded) {
        job.cancel();
        report.fail({}, fmt::format("interrupted, so Slurm job {} is cancelled", job.id()),
                    "what it has cooked is kept; run the same command to go on");
        return work;
    }

    // The results are gathered by a cook in which every request must be a cache hit.
    reportFailedTasks(job, report);
    cookWork(work, common, {.stop = &interrupted, .misses = CookOptions::Misses::Fail}, sources, report);
    return work;
}

}  // namespace kiln::cli
