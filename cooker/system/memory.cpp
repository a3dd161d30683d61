#include "system/memory.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <fstream>
#include <mutex>
#include <new>

#ifdef __GLIBC__
#include <malloc.h>

#include <string>
#endif

namespace kiln::system {
namespace {

constexpr std::size_t hugePage = std::size_t{2} << 20U;

/// Containers, Slurm and systemd set it on this process's control group or on one above it.
std::uint64_t controlGroupLimit() {
    std::uint64_t least = UINT64_MAX;
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const bool isUnified = line.starts_with("0::");
        if (!isUnified && line.find(":memory:") == std::string::npos) {
            continue;
        }
        const std::string root = isUnified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
        const std::string group = line.substr(line.find(':', line.find(':') + 1) + 1) + "/";
        for (std::size_t end = 0; (end = group.find('/', end)) != std::string::npos; ++end) {
            std::ifstream file(root + group.substr(0, end) + (isUnified ? "/memory.max" : "/memory.limit_in_bytes"));
            if (std::uint64_t limit = 0; file >> limit) {
                least = std::min(least, limit);
            }
        }
    }
    return least;
}

}  // namespace

std::uint64_t availableMemory() {
    std::uint64_t bytes =
        static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
        if (rlimit limit{}; getrlimit(resource, &limit) == 0) {
            bytes = std::min<std::uint64_t>(bytes, limit.rlim_cur);
        }
    }
    return std::min(bytes, controlGroupLimit());
}

namespace {

/// The last few large blocks that were freed. A simulation asks for the same sizes in every step, and fresh pages
/// would cost it more than its arithmetic.
class SpareBlocks {
public:
    using Block = std::pair<void*, std::size_t>;

    void keep(Block block) {
        const std::lock_guard lock(mutex_);
        blocks_.push_back(block);
        for (bytes_ += block.second; bytes_ > mostBytes; blocks_.pop_front()) {
            drop(blocks_.front());
        }
    }

    /// If none fits they are all dropped, so that they never add to the peak.
    void* take(std::size_t bytes) {
        const std::lock_guard lock(mutex_);
        const auto found = std::ranges::find(blocks_, bytes, &Block::second);
        if (found == blocks_.end()) {
            std::ranges::for_each(blocks_, [&](Block block) { drop(block); });
            blocks_.clear();
            return nullptr;
        }
        void* memory = found->first;
        blocks_.erase(found);
        bytes_ -= bytes;
        return memory;
    }

private:
    static constexpr std::size_t mostBytes = std::size_t{128} << 20U;

    void drop(Block block) {
        munmap(block.first, block.second);
        bytes_ -= block.second;
    }

    std::mutex mutex_;
    std::deque<Block> blocks_;
    std::size_t bytes_ = 0;
};

SpareBlocks& spareBlocks() {
    static auto* const blocks = new SpareBlocks;  // It must outlive every array.
    return *blocks;
}

}  // namespace

void* allocate(std::size_t bytes) {
    if (bytes < hugePage) {
        return ::operator new(bytes);
    }
    if (void* spare = spareBlocks().take(bytes)) {
        return spare;
    }
    auto* mapped =
        static_cast<char*>(mmap(nullptr, bytes + hugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    if (mapped == MAP_FAILED) {
        throw std::bad_alloc();
    }
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t lead = (hugePage - reinterpret_cast<std::uintptr_t>(mapped) % hugePage) % hugePage;
    if (lead > 0) {
        munmap(mapped, lead);
    }
    munmap(mapped + lead + (bytes + page - 1) / page * page, hugePage - lead);
#ifdef MADV_HUGEPAGE
    madvise(mapped + lead, bytes, MADV_HUGEPAGE);
#endif
    return mapped + lead;
}

void release(void* memory, std::size_t bytes) {
    if (bytes < hugePage) {
        ::operator delete(memory);
    } else {
        spareBlocks().keep({memory, bytes});
    }
}

void keepFreedMemory() {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
}

}  // namespace kiln::system
