#include "math/parallel.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <utility>

namespace kiln {
namespace {

/// What this thread is in the middle of.
enum class Within : std::uint8_t { Nothing, Step, Loop };

Within& within() {
    thread_local Within state = Within::Nothing;
    return state;
}

template <class Work>
void runWithin(Within state, const Work& work) {
    const std::unique_ptr<Within, std::function<void(Within*)>> restore(
        &within(), [before = std::exchange(within(), state)](Within* own) { *own = before; });
    work();
}

/// Keeps a thread that waits from wandering off into another node's long task. Steps share that fence with their loops.
void fenced(const std::function<void()>& work) {
    within() == Within::Step ? work() : tbb::this_task_arena::isolate(work);
}

/// Runs numbered calls from any thread, and keeps the exception of the lowest.
class Calls {
public:
    Calls(std::size_t count, const std::function<void(std::size_t)>& body) : firstFailed_(count), body_(&body) {}

    void run(std::size_t index, Within state) {
        try {
            index < firstFailed_ ? runWithin(state, [&] { (*body_)(index); }) : void();
        } catch (...) {
            const std::lock_guard lock(mutex_);
            if (index < firstFailed_) {
                firstFailed_ = index;
                failure_ = std::current_exception();
            }
        }
    }

    void finish() const { failure_ ? std::rethrow_exception(failure_) : void(); }

private:
    std::mutex mutex_;
    std::atomic<std::size_t> firstFailed_;
    std::exception_ptr failure_;
    const std::function<void(std::size_t)>* body_;
};

}  // namespace

void withThreads(int threads, const std::function<void()>& work) {
    if (threads <= 0) {
        work();
        return;
    }
    const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, static_cast<std::size_t>(threads));
    tbb::task_arena(threads).execute(work);
}

std::size_t threadCount() { return static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()); }

void parallelEach(std::size_t count, const std::function<void(std::size_t)>& body) {
    if (count <= 1) {
        if (count == 1) {
            body(0);
        }
        return;
    }
    Calls calls(count, body);
    fenced([&] {
        runWithin(Within::Loop, [&] {
            tbb::parallel_for(std::size_t{0}, count, [&](std::size_t index) { calls.run(index, Within::Loop); });
        });
    });
    calls.finish();
}

void parallelSteps(std::size_t count, const std::function<void(std::size_t)>& body) {
    if (count <= 1 || within() == Within::Loop) {
        parallelEach(count, body);
        return;
    }
    Calls calls(count, body);
    std::atomic<std::size_t> next = 0;
    fenced([&] {
        tbb::parallel_for(std::size_t{0}, count, [&](std::size_t) {
            // A thread that waits in a loop must not start a whole step. The caller takes whatever is left.
            for (std::size_t index = 0; within() != Within::Loop && (index = next++) < count;) {
                calls.run(index, Within::Step);
            }
        });
    });
    for (std::size_t index = next; index < count; ++index) {
        calls.run(index, Within::Loop);
    }
    calls.finish();
}

void isolated(const std::function<void()>& work) { runWithin(Within::Loop, work); }

void parallelRanges(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& body) {
    parallelEach((count + grain - 1) / grain,
                 [&](std::size_t range) { body(range * grain, std::min(count, (range + 1) * grain)); });
}

void parallelWaiting(std::size_t count, std::size_t width, const std::function<void(std::size_t)>& body) {
    std::atomic<std::size_t> next = 0;
    std::vector<std::future<void>> workers;
    while (workers.size() < std::min(count, width)) {
        workers.push_back(std::async(std::launch::async, [&] {
            for (std::size_t at = next++; at < count; at = next++) {
                body(at);
            }
        }));
    }
    for (std::future<void>& worker : workers) {
        worker.get();
    }
}

void parallelBoth(const std::function<void()>& first, const std::function<void()>& second) {
    parallelEach(2, [&](std::size_t which) { (which == 0 ? first : second)(); });
}

struct TaskGroup::Tasks : tbb::task_group {};

TaskGroup::TaskGroup() : tasks_(std::make_shared<Tasks>()) {}
void TaskGroup::run(std::function<void()> task) { tasks_->run(std::move(task)); }
void TaskGroup::wait() { tasks_->wait(); }

}  // namespace kiln
