#include "values/array.h"

#include <fmt/core.h>

#include <array>
#include <atomic>
#include <cstring>

#include "system/memory.h"
#include "values/cook_error.h"

namespace kiln {
namespace {

constexpr std::size_t padding = 64;

std::atomic<std::uint64_t> chosenLimit = 0;
std::atomic<std::uint64_t> bytesInUse = 0;
std::atomic<std::size_t> refusals = 0;

}  // namespace

void setMemoryLimit(std::uint64_t bytes) { chosenLimit = bytes; }

std::uint64_t memoryLimit() {
    static const std::uint64_t byDefault = system::availableMemory() / 4 * 3;
    return chosenLimit > 0 ? chosenLimit.load() : byDefault;
}

std::size_t memoryRefusals() { return refusals; }

void expectMemory(double bytes) {
    const auto limit = static_cast<double>(memoryLimit());
    const double total = bytes + static_cast<double>(bytesInUse);
    if (!(total <= limit)) {
        ++refusals;
        throw CookError(fmt::format("this needs at least {} of memory, and the limit (--max-memory) is {}",
                                    describeBytes(total), describeBytes(limit)),
                        "lower the counts, or raise the limit");
    }
}

std::string describeBytes(double bytes) {
    constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    std::size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) {
        bytes /= 1024;
    }
    return fmt::format("{:.{}f} {}", bytes, unit == 0 ? 0 : 1, units.at(unit));
}

std::shared_ptr<void> allocateArray(std::size_t count, std::size_t itemSize) {
    expectMemory(static_cast<double>(count) * static_cast<double>(itemSize));
    if (count > UINT32_MAX) {
        throw CookError(fmt::format("this needs {} elements, and the limit is 4,294,967,295", count));
    }
    const std::size_t bytes = count * itemSize + padding;
    void* memory = system::allocate(bytes);
    std::memset(static_cast<char*>(memory) + bytes - padding, 0, padding);
    bytesInUse += bytes;
    return {memory, [bytes](void* block) {
                system::release(block, bytes);
                bytesInUse -= bytes;
            }};
}

}  // namespace kiln
