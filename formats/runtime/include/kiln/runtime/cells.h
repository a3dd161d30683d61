// What volumes and voxels are made of.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace kiln::runtime {

/// A cell's place in a grid, or a grid's size.
using Cell = std::array<std::int32_t, 3>;

/// A brick is 8 cells a side, with X fastest and then Y. Its first cell is at multiples of 8.
constexpr std::int32_t brickSide = 8;
constexpr std::size_t brickCells = 512;

/// From `min` to `max`, both included. The default holds nothing.
struct CellBox {
    Cell min{INT32_MAX, INT32_MAX, INT32_MAX};
    Cell max{INT32_MIN, INT32_MIN, INT32_MIN};

    bool empty() const { return min[0] > max[0]; }
    void add(const Cell& cell) { add(CellBox{cell, cell}); }
    void add(const CellBox& other) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            min[axis] = std::min(min[axis], other.min[axis]);
            max[axis] = std::max(max[axis], other.max[axis]);
        }
    }
    bool operator==(const CellBox&) const = default;
};

constexpr bool isWithin(const Cell& cell, const Cell& size) {
    return cell[0] >= 0 && cell[1] >= 0 && cell[2] >= 0 && cell[0] < size[0] && cell[1] < size[1] && cell[2] < size[2];
}

/// In a dense grid, with X fastest and then Y.
constexpr std::size_t indexIn(const Cell& size, const Cell& cell) {
    const auto wide = [](std::int32_t value) { return static_cast<std::size_t>(value); };
    return (wide(cell[2]) * wide(size[1]) + wide(cell[1])) * wide(size[0]) + wide(cell[0]);
}

constexpr std::size_t cellCount(const Cell& size) { return indexIn(size, {0, 0, size[2]}); }

constexpr Cell cellOfBrick(const Cell& first, std::size_t index) {
    const auto within = static_cast<std::int32_t>(index);
    return {first[0] + within % brickSide, first[1] + within / brickSide % brickSide,
            first[2] + within / brickSide / brickSide};
}

}  // namespace kiln::runtime
