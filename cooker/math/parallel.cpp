#include "math/parallel.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>

namespace kiln {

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
    std::mutex mutex;
    std::atomic<std::size_t> firstFailed = count;
    std::exception_ptr failure;
    // Isolated, so that a thread that waits here does not wander off into another node's long task.
    tbb::this_task_arena::isolate([&] {
        tbb::parallel_for(std::size_t{0}, count, [&](std::size_t index) {
            try {
                if (index < firstFailed) {
                    body(index);
                }
            } catch (...) {
                const std::lock_guard lock(mutex);
                if (index < firstFailed) {
                    firstFailed = index;
                    failure = std::current_exception();
                }
            }
        });
    });
    if (failure) {
        std::rethrow_exception(failure);
    }
}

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
