// How much memory the process may use, and the allocator behind large arrays.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kiln::system {

/// The least of the machine's memory, the control group's limit and the address-space limit.
std::uint64_t availableMemory();

/// Large blocks come from huge pages, which spares most page faults. Throws std::bad_alloc.
void* allocate(std::size_t bytes);
/// `bytes` must be the size that was given to `allocate`.
void release(void* memory, std::size_t bytes);

}  // namespace kiln::system
