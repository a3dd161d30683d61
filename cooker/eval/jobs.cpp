#include "eval/jobs.h"

namespace kiln {

JobBoard::Entry* JobBoard::findEntry(const std::string& key) {
    const auto found = entries_.find(key);
    if (found == entries_.end()) {
        return nullptr;
    }
    return &found->second;
}

void JobBoard::expect(const std::string& key) {
    const std::lock_guard lock(mutex_);
    ++entries_[key].requests;
}

void JobBoard::forget(const std::string& key) {
    const std::lock_guard lock(mutex_);
    Entry& entry = entries_.at(key);
    --entry.requests;
    if (entry.requests > 0) {
        return;
    }

    if (entry.kept) {
        keptBytes_ -= entry.kept->value.bytes();
    }
    entries_.erase(key);
}

JobPtr JobBoard::find(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const Entry* entry = findEntry(key);
    if (entry == nullptr) {
        return nullptr;
    }
    return entry->job.lock();
}

JobPtr JobBoard::submit(const std::string& key, const std::vector<JobPtr>& needs, std::function<void(Job&)> work,
                        bool runsAfterFailure) {
    const std::lock_guard lock(mutex_);
    Entry* entry = findEntry(key);
    if (entry != nullptr) {
        JobPtr existing = entry->job.lock();
        if (existing) {
            return existing;
        }
    }

    JobPtr job = std::make_shared<Job>();
    job->key = key;
    job->work = std::move(work);
    job->runsAfterFailure = runsAfterFailure;
    if (entry != nullptr) {
        entry->job = job;
    }

    for (const JobPtr& need : needs) {
        if (!need->done) {
            need->dependents.push_back(job);
            ++job->unfinishedNeeds;
        } else if (!job->failure) {
            job->failure = need->failure;
        }
    }
    if (job->unfinishedNeeds == 0) {
        launch(job);
    }
    return job;
}

void JobBoard::launch(const JobPtr& job) {
    tasks_.run([this, job] {
        try {
            if (!job->failure || job->runsAfterFailure) {
                job->work(*job);
            }
        } catch (...) {
            job->failure = std::current_exception();
        }

        // The function holds the jobs that it read, so dropping it lets their values go.
        job->work = nullptr;
        complete(job);
    });
}

void JobBoard::keepForLaterRequests(const JobPtr& job) {
    Entry* entry = findEntry(job->key);
    const bool isWantedAgain = entry != nullptr && entry->requests > 1;
    if (!isWantedAgain || entry->kept) {
        return;
    }

    const std::size_t bytes = job->value.bytes();
    if (keptBytes_ + bytes <= budgetBytes_) {
        entry->kept = job;
        keptBytes_ += bytes;
    }
}

void JobBoard::complete(const JobPtr& job) {
    const std::lock_guard lock(mutex_);
    job->done = true;
    keepForLaterRequests(job);

    for (const JobPtr& dependent : job->dependents) {
        if (!dependent->failure) {
            dependent->failure = job->failure;
        }
        --dependent->unfinishedNeeds;
        if (dependent->unfinishedNeeds == 0) {
            launch(dependent);
        }
    }
    job->dependents.clear();
}

}  // namespace kiln
