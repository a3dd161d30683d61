// All of Kiln's parallelism. Callers split work so that no result depends on the number of threads.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace kiln {

/// Runs `work` with that many threads at hand; 0 is one for each core.
void withThreads(int threads, const std::function<void()>& work);
std::size_t threadCount();

/// Calls `body` once with each number below `count`. An exception from the lowest number wins.
void parallelEach(std::size_t count, const std::function<void(std::size_t)>& body);

/// As `parallelEach`, for a few unequal steps with loops of their own, which a thread helps with once its step is done.
void parallelSteps(std::size_t count, const std::function<void(std::size_t)>& body);

/// For loops that run under a lock: while this thread waits in them, it takes on no other step's work.
void isolated(const std::function<void()>& work);

/// Calls `body(first, last)` on consecutive ranges of `grain` items.
void parallelRanges(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& body);

/// For a cheap `body`, which is inlined into the loop.
template <class Body>
void parallelFor(std::size_t count, const Body& body, std::size_t grain = 16384) {
    parallelRanges(count, grain, [&](std::size_t first, std::size_t last) {
        const Body local = body;
        for (std::size_t index = first; index < last; ++index) {
            local(index);
        }
    });
}

/// For work that waits rather than computes: on up to `width` threads of its own. It rethrows any one exception.
void parallelWaiting(std::size_t count, std::size_t width, const std::function<void(std::size_t)>& body);

void parallelBoth(const std::function<void()>& first, const std::function<void()>& second);

/// Tasks that may add more tasks. They must not throw.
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
