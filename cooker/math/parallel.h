// All of Kiln's parallelism. Callers split work so that no result depends on the number of threads.
// Work that other threads take on stays under the caller's context (context.h).
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace kiln {

/// Runs `work` with that many threads available. A count of 0 means one thread for each core.
void withThreads(int threads, const std::function<void()>& work);
std::size_t threadCount();

/// Calls `body` once with each index below `count`. If calls throw, the exception of the lowest index is rethrown.
void parallelEach(std::size_t count, const std::function<void(std::size_t)>& body);

/// Works like `parallelEach`, for a few unequal steps that have parallel loops of their own. A thread that has finished
/// its step helps with the loops of the others.
void parallelSteps(std::size_t count, const std::function<void(std::size_t)>& body);

/// Runs `work` so that this thread starts no other step while it waits in a loop. Loops under a lock need this.
void isolated(const std::function<void()>& work);

/// Calls `body(first, last)` on consecutive ranges of `grain` items.
void parallelRanges(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& body);

/// The loop of one `parallelFor`, without the type of its body. All such loops share one instantiation of
/// `std::function`, which is slow to compile.
struct ParallelForLoop {
    const void* body;
    void (*run)(const void* body, std::size_t first, std::size_t last);

    void operator()(std::size_t first, std::size_t last) const { run(body, first, last); }
};

template <class Body>
void runParallelForRange(const void* body, std::size_t first, std::size_t last) {
    // The loop's stores cannot alias a local copy, so its captures can stay in registers.
    const Body localBody = *static_cast<const Body*>(body);
    for (std::size_t index = first; index < last; ++index) {
        localBody(index);
    }
}

/// Calls `body` once with each index below `count`. It suits a cheap body, which is inlined into the loop.
template <class Body>
void parallelFor(std::size_t count, const Body& body, std::size_t grain = 16384) {
    parallelRanges(count, grain, ParallelForLoop{&body, &runParallelForRange<Body>});
}

/// Runs calls that wait rather than compute, on up to `width` extra threads. It rethrows any one of their exceptions.
void parallelWaiting(std::size_t count, std::size_t width, const std::function<void(std::size_t)>& body);

void parallelBoth(const std::function<void()>& first, const std::function<void()>& second);

/// Tasks that may add more tasks. They must not throw. They run under the context in which the group was made.
class TaskGroup {
public:
    TaskGroup();

    void run(std::function<void()> task);
    void wait();

private:
    struct Tasks;
    std::shared_ptr<Tasks> tasks_;
};

}  // namespace kiln
