#include <utility>

#include "kiln/runtime/voxels.h"

namespace kiln::runtime {
namespace {

std::uint8_t shifted(std::uint8_t slot, std::uint8_t base) {
    return static_cast<std::uint8_t>(std::clamp(base + slot - 1, 0, 255));
}

Cell firstOfBrick(const Cell& cell) {
    return {cell[0] - cell[0] % brickSide, cell[1] - cell[1] % brickSide, cell[2] - cell[2] % brickSide};
}

std::uint16_t indexInBrick(const Cell& cell) {
    return static_cast<std::uint16_t>(
        indexIn({brickSide, brickSide, brickSide}, {cell[0] % brickSide, cell[1] % brickSide, cell[2] % brickSide}));
}

Cell moved(const Cell& cell, const Cell& by) {
    const auto along = [&](std::size_t axis) {
        return static_cast<std::int32_t>(std::clamp<std::int64_t>(std::int64_t{cell[axis]} + by[axis], -1, INT32_MAX));
    };
    return {along(0), along(1), along(2)};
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
    for (const std::size_t index : covered_) {
        shown_[index] = base_[index];
        isCovered_[index] = false;
    }
    covered_.clear();
    CellBox dirty = std::exchange(stamped_, {});
    for (const auto& [cell, slot] : voxels) {
        if (slot != 0 && isWithin(cell, size_)) {
            const std::size_t index = covered_.emplace_back(indexIn(size_, cell));
            shown_[index] = shifted(slot, base);
            isCovered_[index] = true;
            stamped_.add(cell);
        }
    }
    dirty.add(stamped_);
    return dirty;
}

CellBox GridStamper::writeBase(std::span<const Voxel> voxels) {
    CellBox dirty;
    for (const auto& [cell, slot] : voxels) {
        if (isWithin(cell, size_)) {
            const std::size_t index = indexIn(size_, cell);
            base_[index] = slot;
            shown_[index] = isCovered_[index] ? shown_[index] : slot;
            dirty.add(cell);
        }
    }
    return dirty;
}

Sprite toSprite(const Cell& size, std::span<const std::uint8_t> data) {
    const auto slotAt = [&](const Cell& cell) {
        return isWithin(cell, size) && indexIn(size, cell) < data.size() ? data[indexIn(size, cell)] : std::uint8_t{0};
    };
    constexpr std::array<Cell, 6> sides{{{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}};
    std::vector<Voxel> surface;
    for (Cell cell{}; cell[2] < size[2]; ++cell[2]) {
        for (cell[1] = 0; cell[1] < size[1]; ++cell[1]) {
            for (cell[0] = 0; cell[0] < size[0]; ++cell[0]) {
                if (slotAt(cell) != 0 &&
                    std::ranges::any_of(sides, [&](const Cell& side) { return slotAt(moved(cell, side)) == 0; })) {
                    surface.push_back({cell, slotAt(cell)});
                }
            }
        }
    }
    return std::make_shared<const std::vector<Voxel>>(std::move(surface));
}

BrickStamper::Brick& BrickStamper::changed(const Cell& first) {
    if (changed_.empty() || changed_.back() != first) {
        changed_.push_back(first);
    }
    return held_[first];
}

void BrickStamper::put(std::int64_t id, Sprite sprite, const Cell& origin, std::uint8_t base) {
    const auto known = movers_.find(id);
    if (known != movers_.end() && known->second.sprite == sprite && known->second.origin == origin &&
        known->second.base == base) {
        return;
    }
    remove(id);
    Mover& mover = movers_[id] = {std::move(sprite), origin, base, {}};
    for (const auto& [own, slot] : mover.sprite ? std::span(*mover.sprite) : std::span<const Voxel>()) {
        if (const Cell cell = moved(own, origin); slot != 0 && isWithin(cell, size_)) {
            Writes& writes = changed(firstOfBrick(cell)).movers[id];
            if (writes.empty()) {
                mover.bricks.push_back(firstOfBrick(cell));
            }
            writes.emplace_back(indexInBrick(cell), shifted(slot, base));
        }
    }
}

void BrickStamper::remove(std::int64_t id) {
    if (const auto mover = movers_.extract(id)) {
        std::ranges::for_each(mover.mapped().bricks, [&](const Cell& first) { changed(first).movers.erase(id); });
    }
}

void BrickStamper::writeBase(std::span<const Voxel> voxels) {
    for (const auto& [cell, slot] : voxels) {
        if (isWithin(cell, size_)) {
            changed(firstOfBrick(cell)).edits.emplace_back(indexInBrick(cell), slot);
        }
    }
}

std::vector<Cell> BrickStamper::commit() {
    std::vector<Cell> rewritten = std::exchange(changed_, {});
    std::ranges::sort(rewritten);
    rewritten.erase(std::unique(rewritten.begin(), rewritten.end()), rewritten.end());
    for (const Cell& first : rewritten) {
        Brick& brick = held_.at(first);
        const std::span cells = bricks_(first);
        // Whatever is not as it was left is the host's. For a brick that was not held, that is all of it.
        for (std::size_t index = 0; index < brickCells; ++index) {
            brick.base[index] = cells[index] != brick.shown[index] ? cells[index] : brick.base[index];
        }
        const auto apply = [](const Writes& writes, Slots& slots) {
            std::ranges::for_each(writes, [&](const auto& write) { slots[write.first] = write.second; });
        };
        apply(std::exchange(brick.edits, {}), brick.base);
        brick.shown = brick.base;
        std::ranges::for_each(brick.movers, [&](const auto& mover) { apply(mover.second, brick.shown); });
        std::ranges::copy(brick.shown, cells.begin());
        if (brick.movers.empty()) {
            held_.erase(first);
        }
    }
    return rewritten;
}

}  // namespace kiln::runtime
