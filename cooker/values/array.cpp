#include "values/array.h"

#include <fmt/core.h>

#include <array>
#include <atomic>
#include <cstring>

#include "system/memory.h"
#include "values/cook_error.h"

namespace kiln {
namespace {

/// Each array ends in this many zero bytes, which is the size of the widest SIMD vector.
constexpr std::size_t arrayPaddingBytes = 64;

std::atomic<std::uint64_t> chosenMemoryLimit = 0;
std::atomic<std::uint64_t> arrayBytesInUse = 0;
std::atomic<std::size_t> memoryRefusalCount = 0;

}  // namespace

void setMemoryLimit(std::uint64_t bytes) { chosenMemoryLimit = bytes; }

std::uint64_t memoryLimit() {
    static const std::uint64_t defaultLimit = system::availableMemory() / 4 * 3;
    const std::uint64_t chosenLimit = chosenMemoryLimit;
    return chosenLimit > 0 ? chosenLimit : defaultLimit;
}

std::size_t memoryRefusals() { return memoryRefusalCount; }

void expectMemory(double bytes) {
    const auto limit = static_cast<double>(memoryLimit());
    const double total = bytes + static_cast<double>(arrayBytesInUse);
    if (total <= limit) {
        return;
    }

    ++memoryRefusalCount;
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
    arrayBytesInUse += blockBytes;

    const auto release = [blockBytes](void* block) {
        system::release(block, blockBytes);
        arrayBytesInUse -= blockBytes;
    };
    return {memory, release};
}

}  // namespace kiln
