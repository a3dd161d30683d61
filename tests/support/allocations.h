// Counts heap allocations, by replacing the global `operator new`.
#pragma once

#include <cstddef>

namespace kiln::test {

/// How often this thread has called `operator new`.
std::size_t allocationCount();

}  // namespace kiln::test
