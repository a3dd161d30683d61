#include "system/memory.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <fstream>
#include <mutex>
#include <new>
#include <string>

namespace kiln::system {
namespace {

constexpr std::size_t hugePageBytes = std::size_t{2} << 20U;

/// The lowest limit that `fileName` sets in a control group or in any group above it.
std::uint64_t lowestLimitAbove(const std::string& mountPoint, const std::string& group, const char* fileName) {
    std::uint64_t lowest = UINT64_MAX;
    const std::string path = group + "/";
    for (std::size_t slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
        const std::string folder = mountPoint + path.substr(0, slash);
        std::ifstream file(folder + "/" + fileName);
        std::uint64_t limit = 0;
        if (file >> limit) {
            lowest = std::min(lowest, limit);
        }
    }
    return lowest;
}

/// The memory limit that a container, Slurm or systemd has set through this process's control groups.
std::uint64_t controlGroupLimit() {
    std::uint64_t lowest = UINT64_MAX;
    std::ifstream groups("/proc/self/cgroup");
    std::string line;
    while (std::getline(groups, line)) {
        // Each line reads `hierarchy:controllers:group`.
        const std::size_t firstColon = line.find(':');
        const std::size_t secondColon = line.find(':', firstColon + 1);
        const std::string group = line.substr(secondColon + 1);

        const bool isVersion2 = line.starts_with("0::");
        if (isVersion2) {
            lowest = std::min(lowest, lowestLimitAbove("/sys/fs/cgroup", group, "memory.max"));
        } else if (line.find(":memory:") != std::string::npos) {
            lowest = std::min(lowest, lowestLimitAbove("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
        }
    }
    return lowest;
}

/// The last few large blocks that were freed. A simulation asks for the same sizes in every step, and fresh pages
/// would cost it more than its arithmetic.
class SpareBlocks {
public:
    void keep(void* memory, std::size_t bytes) {
        const std::lock_guard lock(mutex_);
        blocks_.push_back({memory, bytes});
        totalBytes_ += bytes;
        while (totalBytes_ > maxTotalBytes) {
            unmapOldest();
        }
    }

    /// Returns a block of exactly that size, or null. A miss unmaps all the spare blocks, so that they never add to
    /// the peak memory use.
    void* take(std::size_t bytes) {
        const std::lock_guard lock(mutex_);
        const auto found = std::ranges::find(blocks_, bytes, &Block::bytes);
        if (found == blocks_.end()) {
            while (!blocks_.empty()) {
                unmapOldest();
            }
            return nullptr;
        }

        void* memory = found->memory;
        blocks_.erase(found);
        totalBytes_ -= bytes;
        return memory;
    }

private:
    struct Block {
        void* memory;
        std::size_t bytes;
    };

    static constexpr std::size_t maxTotalBytes = std::size_t{128} << 20U;

    void unmapOldest() {
        const Block oldest = blocks_.front();
        blocks_.pop_front();
        munmap(oldest.memory, oldest.bytes);
        totalBytes_ -= oldest.bytes;
    }

    std::mutex mutex_;
    std::deque<Block> blocks_;
    std::size_t totalBytes_ = 0;
};

SpareBlocks& spareBlocks() {
    // The pool is never destroyed, because it must outlive every array, static ones included.
    static auto* const blocks = new SpareBlocks;
    return *blocks;
}

/// Maps a block that starts on a huge page's boundary: it maps one huge page too many, and then trims both ends.
void* mapHugePages(std::size_t bytes) {
    void* mapping = mmap(nullptr, bytes + hugePageBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) {
        throw std::bad_alloc();
    }

    const std::size_t misalignment = reinterpret_cast<std::uintptr_t>(mapping) % hugePageBytes;
    const std::size_t excessBefore = (hugePageBytes - misalignment) % hugePageBytes;
    char* block = static_cast<char*>(mapping) + excessBefore;
    if (excessBefore > 0) {
        munmap(mapping, excessBefore);
    }

    const auto pageBytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t pageCount = (bytes + pageBytes - 1) / pageBytes;
    const std::size_t excessAfter = hugePageBytes - excessBefore;
    munmap(block + pageCount * pageBytes, excessAfter);

#ifdef MADV_HUGEPAGE
    madvise(block, bytes, MADV_HUGEPAGE);
#endif
    return block;
}

}  // namespace

std::uint64_t availableMemory() {
    const auto pageCount = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES));
    const auto pageBytes = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
    std::uint64_t bytes = pageCount * pageBytes;

    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
        rlimit limit{};
        if (getrlimit(resource, &limit) == 0) {
            bytes = std::min<std::uint64_t>(bytes, limit.rlim_cur);
        }
    }
    return std::min(bytes, controlGroupLimit());
}

void* allocate(std::size_t bytes) {
    if (bytes < hugePageBytes) {
        return ::operator new(bytes);
    }
    if (void* spare = spareBlocks().take(bytes)) {
        return spare;
    }
    return mapHugePages(bytes);
}

void release(void* memory, std::size_t bytes) {
    if (bytes < hugePageBytes) {
        ::operator delete(memory);
    } else {
        spareBlocks().keep(memory, bytes);
    }
}

}  // namespace kiln::system
