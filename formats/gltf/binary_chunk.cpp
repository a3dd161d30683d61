#include "gltf/binary_chunk.h"

#include <algorithm>

namespace kiln::formats {
namespace {

constexpr std::size_t rowsAtOnce = 1 << 16;

template <std::size_t Width>
void interleave(const ColumnView& column, std::size_t first, std::span<float> out) {
    std::array<const float*, Width> in{};
    for (std::size_t component = 0; component < Width; ++component) {
        in[component] = column.floats(component) + first;
    }
    for (std::size_t row = 0; row < out.size() / Width; ++row) {
        for (std::size_t component = 0; component < Width; ++component) {
            out[row * Width + component] = in[component][row];
        }
    }
}

}  // namespace

BinaryChunk::Range BinaryChunk::add(std::size_t size, std::function<void(const Sink&)> write) {
    const Range range{size_, size};
    const std::size_t padding = (4 - size % 4) % 4;
    writers_.push_back(std::move(write));
    if (padding > 0) {
        writers_.emplace_back([padding](const Sink& sink) { sink(std::vector<std::byte>(padding)); });
    }
    size_ += size + padding;
    return range;
}

BinaryChunk::Range BinaryChunk::addBytes(std::span<const std::byte> bytes) {
    return add(bytes.size(), [bytes](const Sink& sink) { sink(bytes); });
}

BinaryChunk::Range BinaryChunk::addColumn(const ColumnView& column, std::size_t rows, bool clamp) {
    const std::size_t width = componentCount(column.type);
    if (width == 1) {
        return addBytes(std::as_bytes(std::span(column.components[0], rows)));
    }
    return add(rows * width * 4, [=](const Sink& sink) {
        std::vector<float> block;
        for (std::size_t first = 0; first < rows; first += rowsAtOnce) {
            block.resize(std::min(rowsAtOnce, rows - first) * width);
            constexpr std::array byWidth{interleave<2>, interleave<3>, interleave<4>};
            byWidth.at(width - 2)(column, first, block);
            if (clamp) {
                std::ranges::transform(block, block.begin(), [](float value) { return std::clamp(value, 0.0F, 1.0F); });
            }
            sink(std::as_bytes(std::span(block)));
        }
    });
}

BinaryChunk::Range BinaryChunk::addShortIndices(std::span<const std::uint32_t> indices) {
    return add(indices.size() * 2, [indices](const Sink& sink) {
        std::vector<std::uint16_t> narrow(indices.size());
        std::ranges::transform(indices, narrow.begin(), [](auto index) { return static_cast<std::uint16_t>(index); });
        sink(std::as_bytes(std::span(narrow)));
    });
}

void BinaryChunk::write(const Sink& sink) const {
    for (const auto& writer : writers_) {
        writer(sink);
    }
}

}  // namespace kiln::formats
