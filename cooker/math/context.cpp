#include "math/context.h"

#include "system/memory.h"

namespace kiln {
namespace {

thread_local const Context* threadContext = nullptr;

}  // namespace

void MemoryMeter::add(std::uint64_t bytes) {
    const std::uint64_t total = bytes_.fetch_add(bytes) + bytes;
    std::uint64_t peak = peakBytes_;
    while (peak < total && !peakBytes_.compare_exchange_weak(peak, total)) {
        // Another thread has raised the peak, and `peak` now holds its figure.
    }
}

MemoryBudget::MemoryBudget(std::uint64_t limitBytes)
    : limit(limitBytes > 0 ? limitBytes : system::availableMemory() / 4 * 3) {}

const Context& currentContext() {
    if (threadContext != nullptr) {
        return *threadContext;
    }
    static const Context defaults{std::make_shared<MemoryBudget>(0)};
    return defaults;
}

ContextScope::ContextScope(const Context& context) : outer_(threadContext) { threadContext = &context; }

ContextScope::~ContextScope() { threadContext = outer_; }

void withSimd(Simd widest, const std::function<void()>& work) {
    Context narrower = currentContext();
    narrower.widestSimd = widest;
    const ContextScope scope(narrower);
    work();
}

}  // namespace kiln
