#include "support/allocations.h"

#include <cstdlib>
#include <new>

namespace {

thread_local std::size_t allocationsOnThisThread = 0;

}  // namespace

std::size_t kiln::test::allocationCount() { return allocationsOnThisThread; }

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    ++allocationsOnThisThread;
    return std::malloc(size > 0 ? size : 1);
}

void* operator new(std::size_t size) {
    void* memory = operator new(size, std::nothrow);
    if (memory == nullptr) {
        throw std::bad_alloc();
    }
    return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
