#include "values/array.h"

#include <fmt/core.h>

#include <array>
#include <cstring>

#include "math/context.h"
#include "system/memory.h"
#include "values/cook_error.h"

namespace kiln {
namespace {

/// Each array ends in this many zero bytes, which is the size of the widest SIMD vector.
constexpr std::size_t arrayPaddingBytes = 64;

double bytesWith(const MemoryBudget& budget, double moreBytes) {
    return static_cast<double>(budget.used.bytes()) + moreBytes;
}

}  // namespace

std::uint64_t memoryLimit() { return currentContext().memory->limit; }

std::size_t memoryRefusals() { return currentContext().memory->refusals; }

void expectMemory(double bytes) {
    MemoryBudget& budget = *currentContext().memory;
    const auto limit = static_cast<double>(budget.limit);
    const bool reclaimingMayHelp = bytes <= limit && bytesWith(budget, bytes) > limit;
    if (reclaimingMayHelp && budget.reclaim) {
        budget.reclaim();
    }
    const double total = bytesWith(budget, bytes);
    if (total <= limit) {
        return;
    }

    ++budget.refusals;
    throw CookError(fmt::format("this needs at least {} of memory, and the limit (--max-memory) is {}",
                                describeBytes(total), describeBytes(limit)),
                    "lower the counts, or raise the limit");
}

std::string describeBytes(double bytes) {
    constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    double amount = bytes;
    std::size_t unit = 0;
    while (amount >= 1024 && unit + 1 < units.size()) {
        amount /= 1024;
        ++unit;
    }

    if (unit == 0) {
        return fmt::format("{:.0f} B", amount);
    }
    return fmt::format("{:.1f} {}", amount, units.at(unit));
}

std::shared_ptr<void> allocateArray(std::size_t count, std::size_t itemSize) {
    expectMemory(static_cast<double>(count) * static_cast<double>(itemSize));
    if (count > UINT32_MAX) {
        throw CookError(fmt::format("this needs {} elements, and the limit is 4,294,967,295", count));
    }

    const std::size_t itemBytes = count * itemSize;
    const std::size_t blockBytes = itemBytes + arrayPaddingBytes;
    void* memory = system::allocate(blockBytes);
    std::memset(static_cast<char*>(memory) + itemBytes, 0, arrayPaddingBytes);

    const Context& context = currentContext();
    context.memory->used.add(blockBytes);
    if (context.nodeMemory) {
        context.nodeMemory->add(blockBytes);
    }

    // An array may be freed under another context, or after its session has ended.
    const auto release = [blockBytes, budget = context.memory, nodeMemory = context.nodeMemory](void* block) {
        system::release(block, blockBytes);
        budget->used.remove(blockBytes);
        if (nodeMemory) {
            nodeMemory->remove(blockBytes);
        }
    };
    return {memory, release};
}

}  // namespace kiln
