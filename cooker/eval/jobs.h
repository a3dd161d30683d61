#pragma once

#include <exception>
#include <mutex>
#include <unordered_map>

#include "cache/records.h"
#include "math/parallel.h"
#include "values/value.h"

namespace kiln {

struct Job;
using JobPtr = std::shared_ptr<Job>;

/// One piece of work and then its result. It lives for as long as something still needs that.
struct Job {
    std::string key;
    std::function<void(Job&)> work;
    Value value;
    std::vector<Baked> baked;
    std::exception_ptr failure;  ///< Its own, or that of a job it needed, in which case it never ran.

    bool runsAnyway = false;
    bool done = false;
    std::size_t waitingFor = 0;
    std::vector<JobPtr> dependents;
};

/// Runs jobs when those that they need are done, so no thread ever waits for another's result.
/// Jobs are shared by key, also while they still run.
class JobBoard {
public:
    /// Finished values are kept for later requests, up to this many bytes.
    explicit JobBoard(std::size_t keptBytes) : budget_(keptBytes) {}

    /// Says that one more request will want this key, or that one no longer does.
    void expect(const std::string& key);
    void forget(const std::string& key);

    /// Null unless a job with this key is still waiting, running or held.
    JobPtr find(const std::string& key);
    /// An empty key is never shared. With `runsAnyway` the job runs even if one that it needs has failed.
    JobPtr submit(const std::string& key, const std::vector<JobPtr>& needs, std::function<void(Job&)> work,
                  bool runsAnyway = false);
    void wait() { tasks_.wait(); }

private:
    struct Entry {
        std::weak_ptr<Job> job;
        JobPtr kept;
        std::size_t requests = 0;
    };

    void launch(const JobPtr& job);
    void complete(const JobPtr& job);

    std::mutex mutex_;
    std::unordered_map<std::string, Entry> entries_;
    std::size_t budget_;
    std::size_t keptBytes_ = 0;
    TaskGroup tasks_;
};

}  // namespace kiln
