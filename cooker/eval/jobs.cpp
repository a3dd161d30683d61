#include "eval/jobs.h"

namespace kiln {

void JobBoard::expect(const std::string& key) {
    const std::lock_guard lock(mutex_);
    ++entries_[key].requests;
}

void JobBoard::forget(const std::string& key) {
    const std::lock_guard lock(mutex_);
    Entry& entry = entries_.at(key);
    if (--entry.requests == 0) {
        keptBytes_ -= entry.kept ? entry.kept->value.bytes() : 0;
        entries_.erase(key);
    }
}

JobPtr JobBoard::find(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const auto entry = entries_.find(key);
    return entry == entries_.end() ? nullptr : entry->second.job.lock();
}

JobPtr JobBoard::submit(const std::string& key, const std::vector<JobPtr>& needs, std::function<void(Job&)> work,
                        bool runsAnyway) {
    const std::lock_guard lock(mutex_);
    const auto entry = entries_.find(key);
    if (JobPtr shared = entry != entries_.end() ? entry->second.job.lock() : nullptr) {
        return shared;
    }
    auto job = std::make_shared<Job>(Job{.key = key, .work = std::move(work), .runsAnyway = runsAnyway});
    if (entry != entries_.end()) {
        entry->second.job = job;
    }
    for (const JobPtr& need : needs) {
        if (!need->done) {
            need->dependents.push_back(job);
            ++job->waitingFor;
        } else if (!job->failure) {
            job->failure = need->failure;
        }
    }
    if (job->waitingFor == 0) {
        launch(job);
    }
    return job;
}

void JobBoard::launch(const JobPtr& job) {
    tasks_.run([this, job] {
        try {
            if (!job->failure || job->runsAnyway) {
                job->work(*job);
            }
        } catch (...) {
            job->failure = std::current_exception();
        }
        job->work = nullptr;  // Lets go of the values that it read.
        complete(job);
    });
}

void JobBoard::complete(const JobPtr& job) {
    const std::lock_guard lock(mutex_);
    job->done = true;
    const auto entry = entries_.find(job->key);
    if (entry != entries_.end() && entry->second.requests > 1 && !entry->second.kept &&
        keptBytes_ + job->value.bytes() <= budget_) {
        entry->second.kept = job;
        keptBytes_ += job->value.bytes();
    }
    for (const JobPtr& dependent : std::exchange(job->dependents, {})) {
        dependent->failure = dependent->failure ? dependent->failure : job->failure;
        if (--dependent->waitingFor == 0) {
            launch(dependent);
        }
    }
}

}  // namespace kiln
