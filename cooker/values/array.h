// Immutable arrays whose copies share their memory, and the limit on the memory that they hold.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace kiln {

/// The bytes that all arrays of the current context (math/context.h) may hold together.
std::uint64_t memoryLimit();
/// Throws CookError unless that many more bytes would fit. It takes a double, so that products of counts cannot
/// overflow.
void expectMemory(double bytes);
/// Returns how often `expectMemory` has thrown.
std::size_t memoryRefusals();
/// Returns text such as "1.5 MiB".
std::string describeBytes(double bytes);

/// The block counts against the limit until it is freed. A whole SIMD vector may be read past its end.
std::shared_ptr<void> allocateArray(std::size_t count, std::size_t itemSize);

/// An immutable array whose copies share their memory.
template <class T>
class Array {
public:
    Array() = default;
    /// The items are not initialised: fill them through `edit`.
    explicit Array(std::size_t size) : memory_(allocateArray(size, sizeof(T))), size_(size) {}
    Array(std::size_t size, T value) : Array(size) { std::fill_n(items(), size, value); }
    Array(std::span<const T> values) : Array(values.size()) { std::copy_n(values.data(), values.size(), items()); }
    Array(const std::vector<T>& values) : Array(std::span(values)) {}

    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    const T* data() const { return items(); }
    const T* begin() const { return items(); }
    const T* end() const { return items() + size_; }
    const T& operator[](std::size_t index) const { return items()[index]; }
    std::span<const T> span() const { return {items(), size_}; }

    /// Returns the items for writing. If another array shares them, they are copied first.
    T* edit() {
        if (memory_.use_count() > 1) {
            *this = Array(span());
        }
        return items();
    }

    void shrink(std::size_t size) { size_ = std::min(size, size_); }

private:
    T* items() const { return static_cast<T*>(memory_.get()); }

    std::shared_ptr<void> memory_;
    std::size_t size_ = 0;
};

using Indices = Array<std::uint32_t>;

}  // namespace kiln
