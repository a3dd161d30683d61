#include "gltf/binary_chunk.h"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/bytes.h"
#include "runtime/glb_format.h"

namespace kiln::formats {
namespace {

/// The output is a `__restrict` parameter so that the loop vectorises.
template <std::size_t Width>
void interleaveRows(std::array<const float*, Width> components, std::size_t rows, float* __restrict out) {
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t component = 0; component < Width; ++component) {
            out[row * Width + component] = components[component][row];
        }
    }
}

#if defined(__x86_64__)
/// The baseline instructions have no shuffle that suits three components.
template <std::size_t Width>
[[gnu::target("avx2"), gnu::flatten]] void interleaveRowsWithAvx2(std::array<const float*, Width> components,
                                                                  std::size_t rows, float* out) {
    interleaveRows(components, rows, out);
}
#endif

/// Fills `block` with the column's rows from `firstRow` on.
template <std::size_t Width>
void interleaveColumnBlock(const ColumnView& column, std::size_t firstRow, std::span<float> block) {
    std::array<const float*, Width> components{};
    for (std::size_t component = 0; component < Width; ++component) {
        components[component] = column.floats(component) + firstRow;
    }
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2")) {
        interleaveRowsWithAvx2(components, block.size() / Width, block.data());
        return;
    }
#endif
    interleaveRows(components, block.size() / Width, block.data());
}

/// Works a block of rows at a time, so that no copy of the whole column is needed.
void streamVectorColumn(const ColumnView& column, std::size_t rows, BinaryChunk::Clamp clamp, const ForEach& forEach,
                        const Sink& sink) {
    constexpr std::size_t rowsPerBlock = 65536;
    const std::size_t width = componentCount(column.type);
    const auto fill = [&](std::size_t firstRow, std::vector<float>& block) {
        block.resize(std::min(rowsPerBlock, rows - firstRow) * width);
        switch (width) {
            case 2: interleaveColumnBlock<2>(column, firstRow, block); break;
            case 3: interleaveColumnBlock<3>(column, firstRow, block); break;
            default: interleaveColumnBlock<4>(column, firstRow, block); break;
        }
        if (clamp == BinaryChunk::Clamp::ToUnit) {
            for (float& value : block) {
                value = std::clamp(value, 0.0F, 1.0F);
            }
        }
    };

    std::vector<float> block;
    std::vector<float> nextBlock;
    fill(0, block);
    for (std::size_t nextRow = rowsPerBlock; nextRow < rows; nextRow += rowsPerBlock) {
        const auto runStep = [&](std::size_t step) {
            if (step == 0) {
                sink(std::as_bytes(std::span(block)));
            } else {
                fill(nextRow, nextBlock);
            }
        };
        if (forEach) {
            forEach(2, runStep);
        } else {
            runStep(0);
            runStep(1);
        }
        block.swap(nextBlock);
    }
    sink(std::as_bytes(std::span(block)));
}

void streamShortIndices(std::span<const std::uint32_t> indices, const Sink& sink) {
    std::vector<std::uint16_t> shortIndices(indices.size());
    for (std::size_t corner = 0; corner < indices.size(); ++corner) {
        shortIndices[corner] = static_cast<std::uint16_t>(indices[corner]);
    }
    sink(std::as_bytes(std::span(shortIndices)));
}

}  // namespace

ComponentRange rangeOfComponent(const float* values, std::size_t count) {
    // Each lane keeps a range of its own, so that the loop vectorises.
    constexpr std::size_t laneCount = 8;
    std::array<float, laneCount> lows{};
    lows.fill(values[0]);
    std::array<float, laneCount> highs = lows;

    std::size_t row = 0;
    for (; row + laneCount <= count; row += laneCount) {
        for (std::size_t lane = 0; lane < laneCount; ++lane) {
            lows[lane] = std::min(lows[lane], values[row + lane]);
            highs[lane] = std::max(highs[lane], values[row + lane]);
        }
    }
    for (; row < count; ++row) {
        lows[0] = std::min(lows[0], values[row]);
        highs[0] = std::max(highs[0], values[row]);
    }

    const float low = *std::min_element(lows.begin(), lows.end());
    const float high = *std::max_element(highs.begin(), highs.end());
    return {low, high};
}

BinaryChunk::Range BinaryChunk::addWriter(std::size_t size, Writer writer) {
    const Range range{.offset = size_, .size = size};
    writers_.push_back(std::move(writer));

    const std::size_t padding = runtime::alignedUp(size, runtime::glb::alignment) - size;
    if (padding > 0) {
        writers_.emplace_back([padding](const Sink& sink) { sink(std::vector<std::byte>(padding)); });
    }
    size_ += size + padding;
    return range;
}

BinaryChunk::Range BinaryChunk::addBytes(std::span<const std::byte> bytes) {
    return addWriter(bytes.size(), [bytes](const Sink& sink) { sink(bytes); });
}

BinaryChunk::Range BinaryChunk::addOwnedBytes(std::string bytes) {
    const std::size_t size = bytes.size();
    return addWriter(size, [kept = std::move(bytes)](const Sink& sink) { sink(runtime::bytesOf(kept)); });
}

BinaryChunk::Range BinaryChunk::addColumn(const ColumnView& column, std::size_t rows, Clamp clamp) {
    const std::size_t width = componentCount(column.type);
    if (width == 1) {
        return addBytes(std::as_bytes(std::span(column.components[0], rows)));
    }

    const std::size_t size = rows * width * runtime::componentBytes;
    return addWriter(size, [column, rows, clamp, forEach = forEach_](const Sink& sink) {
        streamVectorColumn(column, rows, clamp, forEach, sink);
    });
}

BinaryChunk::Range BinaryChunk::addShortIndices(std::span<const std::uint32_t> indices) {
    const std::size_t size = indices.size() * sizeof(std::uint16_t);
    return addWriter(size, [indices](const Sink& sink) { streamShortIndices(indices, sink); });
}

void BinaryChunk::write(const Sink& sink) const {
    for (const Writer& writer : writers_) {
        writer(sink);
    }
}

}  // namespace kiln::formats
