#pragma once

#include "common/views.h"

namespace kiln::formats {

/// A GLB's binary chunk. It is laid out first and written afterwards, straight from the caller's arrays.
class BinaryChunk {
public:
    struct Range {
        std::size_t offset = 0;
        std::size_t size = 0;
    };

    Range addBytes(std::span<const std::byte> bytes);
    /// Interleaves the components. With `clamp`, floats are held within [0, 1].
    Range addColumn(const ColumnView& column, std::size_t rows, bool clamp = false);
    Range addShortIndices(std::span<const std::uint32_t> indices);

    std::size_t size() const { return size_; }
    void write(const Sink& sink) const;

private:
    Range add(std::size_t size, std::function<void(const Sink&)> write);

    std::vector<std::function<void(const Sink&)>> writers_;
    std::size_t size_ = 0;
};

}  // namespace kiln::formats
