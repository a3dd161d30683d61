// The limits that running work is under. They belong to a thread, and `parallel.h` hands them on to the threads that
// help it, so sessions with different limits can share a process.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

#include "math/simd.h"

namespace kiln {

/// Counts the bytes of the arrays that some work has allocated and that are still alive.
class MemoryMeter {
public:
    void add(std::uint64_t bytes);
    void remove(std::uint64_t bytes) { bytes_ -= bytes; }

    std::uint64_t bytes() const { return bytes_; }
    std::uint64_t peakBytes() const { return peakBytes_; }

private:
    std::atomic<std::uint64_t> bytes_ = 0;
    std::atomic<std::uint64_t> peakBytes_ = 0;
};

/// What all arrays of one session may hold together.
struct MemoryBudget {
    /// A limit of 0 stands for three quarters of what the process may use.
    explicit MemoryBudget(std::uint64_t limitBytes);

    const std::uint64_t limit;
    MemoryMeter used;
    std::atomic<std::size_t> refusals = 0;
    /// Lets go of values that are only kept in case they are wanted again. It is called before work is refused.
    std::function<void()> reclaim;
};

struct Context {
    std::shared_ptr<MemoryBudget> memory;
    std::shared_ptr<MemoryMeter> nodeMemory;  ///< Null unless a node is running.
    Simd widestSimd = Simd::Avx512;
};

/// Outside any scope, this is a context with the default limits.
const Context& currentContext();

/// Makes a context the thread's own until the scope ends. The context must outlive the scope.
class ContextScope {
public:
    explicit ContextScope(const Context& context);
    explicit ContextScope(const Context&&) = delete;
    ContextScope(const ContextScope&) = delete;
    ContextScope& operator=(const ContextScope&) = delete;
    ~ContextScope();

private:
    const Context* outer_;
};

/// Runs work with no wider instructions than these, so that the widths can be compared.
void withSimd(Simd widest, const std::function<void()>& work);

}  // namespace kiln
