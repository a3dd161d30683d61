#include "math/parallel.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <future>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "math/context.h"

#ifdef KILN_THREAD_SANITIZED
#include <sanitizer/tsan_interface.h>
#endif

namespace kiln {

/// Work that is handed to another thread runs under the context of the thread that handed it over.
///
/// ThreadSanitizer cannot see how TBB's library orders the two threads, so this class tells it. The build leaves this
/// file uninstrumented for the same reason.
class Handover {
public:
    /// The giving thread calls this before the work can start.
    void give() { release(&start_); }
    /// The giving thread calls this once it has waited for the work.
    void takeBack() { acquire(&end_); }

    /// The taking thread holds one of these while it does the work.
    class Scope {
    public:
        explicit Scope(Handover& handover) : handover_(&handover), context_(*handover.context_) {
            acquire(&handover.start_);
        }
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;
        ~Scope() { release(&handover_->end_); }

    private:
        Handover* handover_;
        ContextScope context_;
    };

private:
#ifdef KILN_THREAD_SANITIZED
    static void release(char* mark) { __tsan_release(mark); }
    static void acquire(char* mark) { __tsan_acquire(mark); }
#else
    static void release(char* /*mark*/) {}
    static void acquire(char* /*mark*/) {}
#endif

    const Context* context_ = &currentContext();
    char start_ = 0;
    char end_ = 0;
};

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

/// Calls `body` with each index below `count`, on the threads of the current arena.
template <class Body>
void spreadOverThreads(std::size_t count, const Body& body) {
    Handover handover;
    handover.give();
    tbb::parallel_for(std::size_t{0}, count, [&](std::size_t index) {
        const Handover::Scope scope(handover);
        body(index);
    });
    handover.takeBack();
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

    // TBB's own limit is for the whole process, so it is only ever raised. The arena is what holds this work back.
    std::optional<tbb::global_control> moreThanCores;
    tbb::task_arena arena(threads);
    {
        // TBB misses a limit that one thread raises while another is starting TBB.
        static std::mutex starting;
        const std::lock_guard lock(starting);
        if (threads > tbb::info::default_concurrency()) {
            moreThanCores.emplace(tbb::global_control::max_allowed_parallelism, static_cast<std::size_t>(threads));
        }
        arena.initialize();
    }

    Handover handover;
    handover.give();
    arena.execute([&] {
        const Handover::Scope scope(handover);
        work();
    });
    handover.takeBack();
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
        spreadOverThreads(count, [&](std::size_t index) { calls.run(index, ThreadActivity::Loop); });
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
    runInIsolatedRegion(
        [&] { spreadOverThreads(count, [&](std::size_t) { runUnclaimedSteps(calls, nextIndex, count); }); });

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
    const Context& context = currentContext();
    const auto runCalls = [&] {
        const ContextScope scope(context);
        runUnclaimedCalls(body, nextIndex, count);
    };
    std::vector<std::future<void>> workers;
    while (workers.size() < workerCount) {
        workers.push_back(std::async(std::launch::async, runCalls));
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

struct TaskGroup::Tasks {
    tbb::task_group group;
    Handover handover;
};

TaskGroup::TaskGroup() : tasks_(std::make_shared<Tasks>()) {}

void TaskGroup::run(std::function<void()> task) {
    // TBB's task holds only pointers, so that all that the task owns is made and freed within the handover.
    auto* const waiting = new std::function<void()>(std::move(task));
    Handover* const handover = &tasks_->handover;
    handover->give();
    tasks_->group.run([waiting, handover] {
        const Handover::Scope scope(*handover);
        const std::unique_ptr<std::function<void()>> running(waiting);
        (*running)();
    });
}

void TaskGroup::wait() {
    tasks_->group.wait();
    tasks_->handover.takeBack();
}

}  // namespace kiln
