#pragma once

#include <cstddef>
#include <cstdint>

namespace kiln::system {

/// The least of the machine's memory, the control group's limit and the address-space limit.
std::uint64_t availableMemory();

/// Large blocks come from huge pages, which spares most page faults. Throws std::bad_alloc.
void* allocate(std::size_t bytes);
void release(void* memory, std::size_t bytes);

/// Stops the C library from handing memory back between frames, only to fault it in again. For a program's `main`.
void keepFreedMemory();

}  // namespace kiln::system
