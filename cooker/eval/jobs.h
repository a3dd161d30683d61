// The scheduler. A job runs when those that it needs are done, so no thread ever waits for another's result.
#pragma once

#include <exception>
#include <functional>
#include <mutex>
#include <unordered_map>

#include "cache/records.h"
#include "math/parallel.h"
#include "values/value.h"

namespace kiln {

struct Job;
using JobPtr = std::shared_ptr<Job>;

/// One piece of work and, once that is done, its result. A job lives for as long as something needs the result.
struct Job {
    std::string key;
    std::function<void(Job&)> work;
    Value value;                 ///< The result of a node's job.
    std::vector<Baked> baked;    ///< The result of a bake's job.
    std::exception_ptr failure;  ///< What `work` threw, or the failure of a job that this one needed.

    bool runsAfterFailure = false;
    bool done = false;
    std::size_t unfinishedNeeds = 0;
    std::vector<JobPtr> dependents;
};

/// Runs jobs, and shares them by key, also while they still run.
class JobBoard {
public:
    /// Finished values are kept for later requests, up to `budgetBytes`.
    explicit JobBoard(std::size_t budgetBytes) : budgetBytes_(budgetBytes) {}

    /// Notes that one more request will want this key. Only jobs whose keys are expected are shared.
    void expect(const std::string& key);
    /// Undoes one call of `expect`.
    void forget(const std::string& key);

    /// Returns null unless a job with this key is still waiting, running or held.
    JobPtr find(const std::string& key);
    /// Returns the job that has this key, or else a new one. An empty key is never shared.
    /// With `runsAfterFailure` the job runs even if one that it needs has failed.
    JobPtr submit(const std::string& key, const std::vector<JobPtr>& needs, std::function<void(Job&)> work,
                  bool runsAfterFailure = false);
    void wait() { tasks_.wait(); }

private:
    struct Entry {
        std::weak_ptr<Job> job;
        JobPtr kept;  ///< Keeps the finished job alive for later requests.
        std::size_t requests = 0;
    };

    void launch(const JobPtr& job);
    void complete(const JobPtr& job);

    // The caller of these two functions must hold `mutex_`.
    Entry* findEntry(const std::string& key);
    void keepForLaterRequests(const JobPtr& job);

    std::mutex mutex_;
    std::unordered_map<std::string, Entry> entries_;
    std::size_t budgetBytes_;
    std::size_t keptBytes_ = 0;
    TaskGroup tasks_;
};

}  // namespace kiln
