#include "math/parallel.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <future>
#include <mutex>
#include <utility>
#include <vector>

namespace kiln {
namespace {

/// The innermost kind of parallel work that a thread is running.
enum class ThreadActivity : std::uint8_t { Nothing, Step, Loop };

thread_local ThreadActivity currentThreadActivity = ThreadActivity::Nothing;

/// Sets this thread's activity until the end of the scope.
class ScopedThreadActivity {
public:
    explicit ScopedThreadActivity(ThreadActivity activity) : previous_(currentThreadActivity) {
        currentThreadActivity = activity;
    }
    ScopedThreadActivity(const ScopedThreadActivity&) = delete;
    ScopedThreadActivity& operator=(const ScopedThreadActivity&) = delete;
    ~ScopedThreadActivity() { currentThreadActivity = previous_; }

private:
    ThreadActivity previous_;
};

/// Runs `work` in an isolated region, so that a thread that waits in it does not pick up another node's long task.
/// The loops of a step stay in the step's region, where the threads of finished steps can help with them.
void runInIsolatedRegion(const std::function<void()>& work) {
    if (currentThreadActivity == ThreadActivity::Step) {
        work();
    } else {
        tbb::this_task_arena::isolate(work);
    }
}

/// Calls a body with indices from any thread, and keeps the exception of the lowest index that fails.
class IndexedCalls {
public:
    IndexedCalls(std::size_t count, const std::function<void(std::size_t)>& body) : firstFailed_(count), body_(&body) {}

    void run(std::size_t index, ThreadActivity activity) {
        if (index >= firstFailed_) {
            return;
        }
        try {
            const ScopedThreadActivity scope(activity);
            (*body_)(index);
        } catch (...) {
            const std::lock_guard lock(mutex_);
            if (index < firstFailed_) {
                firstFailed_ = index;
                failure_ = std::current_exception();
            }
        }
    }

    void rethrowFailure() const {
        if (failure_) {
            std::rethrow_exception(failure_);
        }
    }

private:
    std::mutex mutex_;
    std::atomic<std::size_t> firstFailed_;
    std::exception_ptr failure_;
    const std::function<void(std::size_t)>* body_;
};

/// Claims and runs steps until none is left. A thread that is waiting in a loop must not start a whole step.
void runUnclaimedSteps(IndexedCalls& calls, std::atomic<std::size_t>& nextIndex, std::size_t count) {
    while (currentThreadActivity != ThreadActivity::Loop) {
        const std::size_t index = nextIndex.fetch_add(1);
        if (index >= count) {
            return;
        }
        calls.run(index, ThreadActivity::Step);
    }
}

void runUnclaimedCalls(const std::function<void(std::size_t)>& body, std::atomic<std::size_t>& nextIndex,
                       std::size_t count) {
    while (true) {
        const std::size_t index = nextIndex.fetch_add(1);
        if (index >= count) {
            return;
        }
        body(index);
    }
}

}  // namespace

void withThreads(int threads, const std::function<void()>& work) {
    if (threads <= 0) {
        work();
        return;
    }
    const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, static_cast<std::size_t>(threads));
    tbb::task_arena arena(threads);
    arena.execute(work);
}

std::size_t threadCount() { return static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()); }

void parallelEach(std::size_t count, const std::function<void(std::size_t)>& body) {
    if (count == 0) {
        return;
    }
    if (count == 1) {
        body(0);
        return;
    }

    IndexedCalls calls(count, body);
    runInIsolatedRegion([&] {
        const ScopedThreadActivity scope(ThreadActivity::Loop);
        tbb::parallel_for(std::size_t{0}, count, [&](std::size_t index) { calls.run(index, ThreadActivity::Loop); });
    });
    calls.rethrowFailure();
}

void parallelSteps(std::size_t count, const std::function<void(std::size_t)>& body) {
    if (count <= 1 || currentThreadActivity == ThreadActivity::Loop) {
        parallelEach(count, body);
        return;
    }

    IndexedCalls calls(count, body);
    std::atomic<std::size_t> nextIndex = 0;
    runInIsolatedRegion([&] {
        tbb::parallel_for(std::size_t{0}, count, [&](std::size_t) { runUnclaimedSteps(calls, nextIndex, count); });
    });

    // The caller runs any steps that no other thread was free to claim.
    for (std::size_t index = nextIndex; index < count; ++index) {
        calls.run(index, ThreadActivity::Loop);
    }
    calls.rethrowFailure();
}

void isolated(const std::function<void()>& work) {
    const ScopedThreadActivity scope(ThreadActivity::Loop);
    work();
}

void parallelRanges(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& body) {
    const std::size_t rangeCount = (count + grain - 1) / grain;
    parallelEach(rangeCount, [&](std::size_t range) {
        const std::size_t first = range * grain;
        const std::size_t last = std::min(count, first + grain);
        body(first, last);
    });
}

void parallelWaiting(std::size_t count, std::size_t width, const std::function<void(std::size_t)>& body) {
    const std::size_t workerCount = std::min(count, width);
    std::atomic<std::size_t> nextIndex = 0;
    std::vector<std::future<void>> workers;
    while (workers.size() < workerCount) {
        workers.push_back(std::async(std::launch::async, [&] { runUnclaimedCalls(body, nextIndex, count); }));
    }

    for (std::future<void>& worker : workers) {
        worker.get();
    }
}

void parallelBoth(const std::function<void()>& first, const std::function<void()>& second) {
    parallelEach(2, [&](std::size_t index) {
        if (index == 0) {
            first();
        } else {
            second();
        }
    });
}

struct TaskGroup::Tasks : tbb::task_group {};

TaskGroup::TaskGroup() : tasks_(std::make_shared<Tasks>()) {}

void TaskGroup::run(std::function<void()> task) { tasks_->run(std::move(task)); }

void TaskGroup::wait() { tasks_->wait(); }

}  // namespace kiln
