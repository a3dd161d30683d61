// Stamps movers into a voxel world, which is either one dense grid or the host's own bricks.
#include <algorithm>
#include <utility>

#include "kiln/runtime/voxels.h"

namespace kiln::runtime {
namespace {

std::uint8_t slotInWorldPalette(std::uint8_t slot, std::uint8_t base) {
    return static_cast<std::uint8_t>(std::clamp(base + slot - 1, 0, UINT8_MAX));
}

Cell placeInBrick(const Cell& cell) { return {cell[0] % brickSide, cell[1] % brickSide, cell[2] % brickSide}; }

Cell firstCellOfBrick(const Cell& cell) {
    const Cell place = placeInBrick(cell);
    return {cell[0] - place[0], cell[1] - place[1], cell[2] - place[2]};
}

std::uint16_t indexInBrick(const Cell& cell) {
    constexpr Cell brickSize{brickSide, brickSide, brickSide};
    return static_cast<std::uint16_t>(indexIn(brickSize, placeInBrick(cell)));
}

/// Adds an offset without overflow. A coordinate that would be negative or too large stays outside every grid.
Cell offsetCell(const Cell& cell, const Cell& offset) {
    Cell moved{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::int64_t sum = std::int64_t{cell[axis]} + offset[axis];
        moved[axis] = static_cast<std::int32_t>(std::clamp<std::int64_t>(sum, -1, INT32_MAX));
    }
    return moved;
}

/// A cell outside the grid, or past the end of its data, is empty.
std::uint8_t slotInDenseGrid(const Cell& size, std::span<const std::uint8_t> data, const Cell& cell) {
    if (!isWithin(cell, size)) {
        return 0;
    }
    const std::size_t index = indexIn(size, cell);
    return index < data.size() ? data[index] : std::uint8_t{0};
}

bool hasEmptyNeighbour(const Cell& size, std::span<const std::uint8_t> data, const Cell& cell) {
    static constexpr std::array<Cell, 6> sides{{{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}};
    for (const Cell& side : sides) {
        if (slotInDenseGrid(size, data, offsetCell(cell, side)) == 0) {
            return true;
        }
    }
    return false;
}

}  // namespace

GridStamper::GridStamper(const Cell& size, std::vector<std::uint8_t> base)
    : size_{std::max(size[0], 0), std::max(size[1], 0), std::max(size[2], 0)},
      base_(std::move(base)),
      isCovered_(cellCount(size_)) {
    base_.resize(cellCount(size_));
    shown_ = base_;
}

CellBox GridStamper::stamp(std::span<const Voxel> voxels, std::uint8_t base) {
    for (const std::size_t index : coveredIndices_) {
        shown_[index] = base_[index];
        isCovered_[index] = false;
    }
    coveredIndices_.clear();
    CellBox dirty = stampedBox_;
    stampedBox_ = CellBox();

    for (const auto& [cell, slot] : voxels) {
        if (slot == 0 || !isWithin(cell, size_)) {
            continue;
        }
        const std::size_t index = indexIn(size_, cell);
        coveredIndices_.push_back(index);
        shown_[index] = slotInWorldPalette(slot, base);
        isCovered_[index] = true;
        stampedBox_.add(cell);
    }

    dirty.add(stampedBox_);
    return dirty;
}

CellBox GridStamper::writeBase(std::span<const Voxel> voxels) {
    CellBox dirty;
    for (const auto& [cell, slot] : voxels) {
        if (!isWithin(cell, size_)) {
            continue;
        }
        const std::size_t index = indexIn(size_, cell);
        base_[index] = slot;
        if (!isCovered_[index]) {
            shown_[index] = slot;
        }
        dirty.add(cell);
    }
    return dirty;
}

Sprite toSprite(const Cell& size, std::span<const std::uint8_t> data) {
    std::vector<Voxel> surface;
    for (std::int32_t z = 0; z < size[2]; ++z) {
        for (std::int32_t y = 0; y < size[1]; ++y) {
            for (std::int32_t x = 0; x < size[0]; ++x) {
                const Cell cell{x, y, z};
                const std::uint8_t slot = slotInDenseGrid(size, data, cell);
                if (slot != 0 && hasEmptyNeighbour(size, data, cell)) {
                    surface.push_back({cell, slot});
                }
            }
        }
    }
    return std::make_shared<const std::vector<Voxel>>(std::move(surface));
}

BrickStamper::Brick& BrickStamper::markChanged(const Cell& first) {
    // Neighbouring voxels mostly share a brick, so this keeps the list short. `commit` removes the other repeats.
    if (changedBricks_.empty() || changedBricks_.back() != first) {
        changedBricks_.push_back(first);
    }
    return heldBricks_[first];
}

void BrickStamper::put(std::int64_t id, Sprite sprite, const Cell& origin, std::uint8_t base) {
    const auto known = movers_.find(id);
    if (known != movers_.end()) {
        const Mover& old = known->second;
        if (old.sprite == sprite && old.origin == origin && old.base == base) {
            return;
        }
    }

    remove(id);
    Mover& mover = movers_[id];
    mover.sprite = std::move(sprite);
    mover.origin = origin;
    mover.base = base;
    if (!mover.sprite) {
        return;
    }

    for (const Voxel& voxel : *mover.sprite) {
        const Cell cell = offsetCell(voxel.cell, origin);
        if (voxel.slot == 0 || !isWithin(cell, size_)) {
            continue;
        }
        const Cell first = firstCellOfBrick(cell);
        Brick& brick = markChanged(first);
        Writes& writes = brick.movers[id];
        if (writes.empty()) {
            mover.bricks.push_back(first);
        }
        writes.push_back({indexInBrick(cell), slotInWorldPalette(voxel.slot, base)});
    }
}

void BrickStamper::remove(std::int64_t id) {
    const auto known = movers_.find(id);
    if (known == movers_.end()) {
        return;
    }
    for (const Cell& first : known->second.bricks) {
        Brick& brick = markChanged(first);
        brick.movers.erase(id);
    }
    movers_.erase(known);
}

void BrickStamper::writeBase(std::span<const Voxel> voxels) {
    for (const auto& [cell, slot] : voxels) {
        if (isWithin(cell, size_)) {
            Brick& brick = markChanged(firstCellOfBrick(cell));
            brick.edits.push_back({indexInBrick(cell), slot});
        }
    }
}

void BrickStamper::rewrite(Brick& brick, std::span<std::uint8_t, brickCells> hostCells) {
    // A cell that differs from what the last commit left was written by the host, so it joins the base. A brick that
    // was not held starts out empty, and so takes all its cells from the host.
    for (std::size_t index = 0; index < brickCells; ++index) {
        const bool hostWroteIt = hostCells[index] != brick.shown[index];
        brick.base[index] = hostWroteIt ? hostCells[index] : brick.base[index];
    }

    for (const Write& edit : brick.edits) {
        brick.base[edit.index] = edit.slot;
    }
    brick.edits = Writes();

    // The movers are drawn in the order of their ids, so the highest id wins.
    brick.shown = brick.base;
    for (const auto& [id, writes] : brick.movers) {
        for (const Write& write : writes) {
            brick.shown[write.index] = write.slot;
        }
    }
    std::copy(brick.shown.begin(), brick.shown.end(), hostCells.begin());
}

std::vector<Cell> BrickStamper::commit() {
    std::vector<Cell> rewritten = std::exchange(changedBricks_, {});
    std::sort(rewritten.begin(), rewritten.end());
    rewritten.erase(std::unique(rewritten.begin(), rewritten.end()), rewritten.end());

    for (const Cell& first : rewritten) {
        Brick& brick = heldBricks_.at(first);
        rewrite(brick, bricks_(first));
        if (brick.movers.empty()) {
            heldBricks_.erase(first);
        }
    }
    return rewritten;
}

}  // namespace kiln::runtime
