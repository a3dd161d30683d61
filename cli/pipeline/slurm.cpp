#include "pipeline/slurm.h"

#include <fmt/core.h>

#include <sstream>
#include <thread>

#include "progress_bar.h"
#include "requests.h"
#include "system/process.h"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

std::string forShell(const std::string& word) {
    std::string text = "'";
    for (const char letter : word) {
        text += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    }
    return text + "' ";
}

std::string taskScript(const std::string& command, const Selection& selection, const Common& common, bool force,
                       std::size_t tasks) {
    std::vector<std::string> words{system::thisProgram().string(), command};
    std::ranges::move(selection.arguments(), std::back_inserter(words));
    const auto addIf = [&](bool isWanted, const std::string& word) {
        words.insert(words.end(), isWanted ? 1 : 0, word);
    };
    addIf(!common.cache.empty(), "--cache=" + common.cache);
    addIf(!common.maxMemory.empty(), "--max-memory=" + common.maxMemory);
    addIf(common.remote.readOnly, "--remote-read-only");
    addIf(force, "--force");
    std::string script = "exec ";
    std::ranges::for_each(words, [&](const std::string& word) { script += forShell(word); });
    const std::string threads =
        common.threads ? fmt::format("-j {}", *common.threads) : "${SLURM_CPUS_ON_NODE:+-j $SLURM_CPUS_ON_NODE}";
    return script + fmt::format("--quiet {} --shard $SLURM_ARRAY_TASK_ID/{}", threads, tasks);
}

std::string trimmed(const std::string& text) { return text.substr(0, text.find_last_not_of(" \n") + 1); }

class JobArray {
public:
    JobArray(const std::string& script, std::size_t tasks, const std::vector<std::string>& extra) : states_(tasks) {
        std::vector<std::string> words{"sbatch", "--parsable", "--job-name=kiln", "--output=kiln-%A_%a.log"};
        words.insert(words.end(), extra.begin(), extra.end());
        words.insert(words.end(), {fmt::format("--array=1-{}", tasks), "--wrap=" + script});
        const auto [status, output] = system::runProgram(words);
        // Warnings may come before the id.
        const std::string last = trimmed(output).substr(trimmed(output).rfind('\n') + 1);
        id_ = last.substr(0, last.find_first_not_of("0123456789"));
        if (status != 0 || id_.empty()) {
            throw std::runtime_error("sbatch refused the job: " + trimmed(output));
        }
    }

    const std::string& id() const { return id_; }
    fs::path logOf(std::size_t task) const { return fmt::format("kiln-{}_{}.log", id_, task + 1); }
    void cancel() const { system::runProgram({"scancel", id_}); }

    /// Asks Slurm, and returns how many tasks have not ended.
    std::size_t poll() {
        const auto [status, output] =
            system::runProgram({"squeue", "--noheader", "--array", "--states=all", "--jobs=" + id_, "--format=%K %T"});
        // Slurm forgets a job some minutes after its end.
        if (status != 0 && output.find("Invalid job id") == std::string::npos) {
            constexpr int mostSilences = 20;
            if (++silences_ < mostSilences) {
                return states_.size();
            }
            throw std::runtime_error(
                fmt::format("squeue keeps failing, and job {} may still run: {}", id_, trimmed(output)));
        }
        silences_ = 0;
        std::size_t unended = 0;
        std::istringstream lines(output);
        for (std::string line; std::getline(lines, line);) {
            const std::size_t task = std::strtoul(line.c_str(), nullptr, 10) - 1;
            if (const std::string state = line.substr(line.find(' ') + 1); task < states_.size() && isEnd(state)) {
                states_[task] = state;
            } else if (task < states_.size()) {
                ++unended;
            }
        }
        return unended;
    }

    /// Empty for a task whose end was not seen.
    const std::vector<std::string>& states() const { return states_; }

private:
    static bool isEnd(const std::string& state) {
        constexpr std::array ends{"COMPLETED", "FAILED",    "CANCELLED", "TIMEOUT",  "OUT_OF_MEMORY",
                                  "NODE_FAIL", "BOOT_FAIL", "DEADLINE",  "PREEMPTED"};
        return std::ranges::find(ends, state) != ends.end();
    }

    std::string id_;
    std::vector<std::string> states_;
    int silences_ = 0;
};

/// Returns false if it was interrupted.
bool await(JobArray& job, const std::atomic<bool>& interrupted, const Common& common) {
    ProgressBar bar("Slurm job " + job.id(), common);
    const auto show = bar.callback();
    const std::size_t tasks = job.states().size();
    // A short job is noticed soon, and a long one does not keep the controller busy.
    for (auto pause = 200ms; !interrupted; pause = std::min(pause * 5 / 4, 10'000ms)) {
        const std::size_t unended = job.poll();
        if (unended == 0) {
            return true;
        }
        show ? show(tasks - unended, tasks) : void();
        for (auto waited = 0ms; waited < pause && !interrupted; waited += 50ms) {
            std::this_thread::sleep_for(50ms);
        }
    }
    return false;
}

std::string endOf(const std::string& log) {
    constexpr std::size_t mostBytes = 2000;
    std::string text = trimmed(log.size() > mostBytes ? log.substr(log.find('\n', log.size() - mostBytes) + 1) : log);
    for (std::size_t at = text.find('\n'); at != std::string::npos; at = text.find('\n', at + 1)) {
        text.insert(at + 1, "    ");
    }
    return "\n    " + text;
}

void reportTasks(const JobArray& job, Report& report) {
    for (std::size_t task = 0; task < job.states().size(); ++task) {
        const std::string& state = job.states()[task];
        std::error_code absent;
        if (state.empty() || state == "COMPLETED") {
            fs::remove(job.logOf(task), absent);
            continue;
        }
        const bool hasLog = fs::exists(job.logOf(task), absent);
        report.fail({}, fmt::format("task {} of Slurm job {} ended as {}", task + 1, job.id(), state),
                    hasLog ? fmt::format("its log is {}:{}", job.logOf(task).string(),
                                         endOf(graphs::readBytes(job.logOf(task))))
                           : "it left no log here; the nodes must see this folder");
    }
}

}  // namespace

std::vector<Option> Farm::options() {
    return {{"--slurm", &usesSlurm, "", "Cook as a Slurm job array, and wait for it"},
            {"--slurm-tasks", &tasks, "N", "How many tasks; default one for each variant, up to 100"},
            {"--slurm-arg", &sbatchArguments, "ARG", "Passed to sbatch, as in --slurm-arg=--partition=bake"}};
}

Work Farm::cook(const std::string& command, const Selection& selection, const Common& common,
                const CookOptions& options, Sources& sources, Report& report) const {
    if (usesSlurm ? !selection.shard.empty() || tasks.value_or(1) < 1 : tasks || !sbatchArguments.empty()) {
        throw UsageError(
            "--slurm makes its own shards, as many as --slurm-tasks says; that and --slurm-arg go with it");
    }
    if (!usesSlurm || options.misses == CookOptions::Misses::Report) {
        return cookSelection(selection, common, options, sources, report);
    }
    Work work = selectWork(selection, true, common, sources, report);
    if (!report.ok() || work.requests.empty()) {
        return work;
    }
    const Lease untilGathered{Store(work.requests.front().cache)};
    // Through the environment, because anyone may read a job's script and the URL may hold a password.
    system::setEnvironment("KILN_REMOTE",
                           common.remote.url.empty() ? system::environment("KILN_REMOTE") : common.remote.url);
    const std::size_t count = std::min(work.requests.size(), static_cast<std::size_t>(tasks.value_or(100)));
    const std::atomic<bool>& interrupted = system::catchInterrupts();
    JobArray job(taskScript(command, selection, common, options.force, count), count, sbatchArguments);
    if (!common.quiet) {
        printNote(fmt::format("submitted Slurm job {} with {}\n", job.id(), counted(count, "task")));
    }
    if (!await(job, interrupted, common)) {
        job.cancel();
        report.fail({}, fmt::format("interrupted, so Slurm job {} is cancelled", job.id()),
                    "what it has cooked is kept; run the same command to go on");
        return work;
    }
    reportTasks(job, report);
    cookWork(work, common, {.stop = &interrupted, .misses = CookOptions::Misses::Fail}, sources, report);
    return work;
}

}  // namespace kiln::cli
