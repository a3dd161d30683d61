// Lays out and streams the binary chunk of a GLB file.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "common/views.h"

namespace kiln::formats {

struct ComponentRange {
    float low = 0;
    float high = 0;
};

/// There must be at least one value.
ComponentRange rangeOfComponent(const float* values, std::size_t count);

/// The chunk is laid out first and written afterwards, straight from the caller's arrays. Those must live until then.
class BinaryChunk {
public:
    struct Range {
        std::size_t offset = 0;
        std::size_t size = 0;
    };

    /// Whether the floats of a vector column are held within [0, 1].
    enum class Clamp : std::uint8_t { No, ToUnit };

    /// With this, the next rows of a column are interleaved while the sink takes the last ones.
    void useThreads(ForEach forEach) { forEach_ = std::move(forEach); }

    Range addBytes(std::span<const std::byte> bytes);
    /// The chunk keeps these bytes itself.
    Range addOwnedBytes(std::string bytes);
    /// Adds a column with its components interleaved.
    Range addColumn(const ColumnView& column, std::size_t rows, Clamp clamp = Clamp::No);
    /// Adds indices as 16 bits each.
    Range addShortIndices(std::span<const std::uint32_t> indices);

    std::size_t size() const { return size_; }
    void write(const Sink& sink) const;

private:
    using Writer = std::function<void(const Sink&)>;

    Range addWriter(std::size_t size, Writer writer);

    std::vector<Writer> writers_;
    std::size_t size_ = 0;
    ForEach forEach_;
};

}  // namespace kiln::formats
