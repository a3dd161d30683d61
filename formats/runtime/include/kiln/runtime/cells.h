// The cells and bricks that volumes and voxels are made of.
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

/// The cells from `min` to `max`, both included. A default box is empty.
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

/// Whether a grid of this size has the cell.
constexpr bool isWithin(const Cell& cell, const Cell& size) {
    return cell[0] >= 0 && cell[1] >= 0 && cell[2] >= 0 && cell[0] < size[0] && cell[1] < size[1] && cell[2] < size[2];
}

/// The index of a cell in a dense grid, with X fastest and then Y.
constexpr std::size_t indexIn(const Cell& size, const Cell& cell) {
    const auto x = static_cast<std::size_t>(cell[0]);
    const auto y = static_cast<std::size_t>(cell[1]);
    const auto z = static_cast<std::size_t>(cell[2]);
    const auto width = static_cast<std::size_t>(size[0]);
    const auto height = static_cast<std::size_t>(size[1]);
    return (z * height + y) * width + x;
}

constexpr std::size_t cellCount(const Cell& size) {
    return static_cast<std::size_t>(size[0]) * static_cast<std::size_t>(size[1]) * static_cast<std::size_t>(size[2]);
}

/// The cell at `index` in the brick that starts at `first`.
constexpr Cell cellOfBrick(const Cell& first, std::size_t index) {
    const auto offset = static_cast<std::int32_t>(index);
    const std::int32_t x = offset % brickSide;
    const std::int32_t y = (offset / brickSide) % brickSide;
    const std::int32_t z = offset / (brickSide * brickSide);
    return {first[0] + x, first[1] + y, first[2] + z};
}

}  // namespace kiln::runtime
