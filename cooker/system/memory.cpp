#include "system/memory.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <new>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace kiln::system {
namespace {

constexpr std::size_t hugePage = std::size_t{2} << 20U;

}  // namespace

std::uint64_t availableMemory() {
    std::uint64_t bytes =
        static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
        if (rlimit limit{}; getrlimit(resource, &limit) == 0) {
            bytes = std::min<std::uint64_t>(bytes, limit.rlim_cur);
        }
    }
    for (const char* file : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
        if (std::uint64_t limit = 0; std::ifstream(file) >> limit) {
            bytes = std::min(bytes, limit);
        }
    }
    return bytes;
}

void* allocate(std::size_t bytes) {
    if (bytes < hugePage) {
        return ::operator new(bytes);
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
        munmap(memory, bytes);
    }
}

void keepFreedMemory() {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
}

}  // namespace kiln::system
