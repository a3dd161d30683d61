// Plays voxel effects, and stamps movers (things that move) into a voxel world. Slot 0 is empty. A `base` slot shifts a
// mover's slots into the world's palette: slot v is written as base + v - 1, up to 255.
#pragma once

#include <functional>
#include <map>

#include "kiln/runtime/asset.h"

namespace kiln::runtime {

struct Voxel {
    Cell cell{};
    std::uint8_t slot = 0;

    bool operator==(const Voxel&) const = default;
};

/// The voxels of a frame that are not empty, moved by `offset`.
std::vector<Voxel> voxelsOf(const Frame& frame, const Cell& offset = {});

/// A voxel output as a dense grid that changes with time. It holds its last frame unless its timeline loops.
class VoxelEffect {
public:
    static Result<VoxelEffect> create(const Asset& asset, std::string_view output);

    /// `tick` and `reset` return a box around all cells that changed. After an error the grid is as it was.
    Result<CellBox> tick(double dt);
    Result<CellBox> reset();

    const Cell& size() const { return output_->cells->size; }
    std::span<const std::uint8_t> data() const { return data_; }
    const std::vector<PaletteEntry>& palette() const { return output_->palette; }
    const Frame& frame() const { return *frame_; }

private:
    VoxelEffect(Asset asset, const Output* output) : asset_(std::move(asset)), output_(output) {}
    Result<CellBox> show(double time);

    Asset asset_;
    const Output* output_;
    FramePtr frame_;
    std::size_t frameIndex_ = 0;
    double time_ = 0;
    std::vector<std::uint8_t> data_;
};

/// Stamps movers into a world that is one dense grid. Voxels outside the grid are left out.
class GridStamper {
public:
    /// `base` is the world without movers. It is cut, or padded with empty cells, to fit `size`.
    GridStamper(const Cell& size, std::vector<std::uint8_t> base);

    /// Restores what the last stamp covered, and writes these voxels. Returns a box around the old and the new stamp.
    CellBox stamp(std::span<const Voxel> voxels, std::uint8_t base = 1);
    /// Makes a permanent edit, in which slot 0 carves. An edit under a mover shows once the mover has left.
    CellBox writeBase(std::span<const Voxel> voxels);

    const Cell& size() const { return size_; }
    std::span<const std::uint8_t> data() const { return shown_; }

private:
    Cell size_;
    std::vector<std::uint8_t> base_;
    std::vector<std::uint8_t> shown_;
    std::vector<bool> isCovered_;
    std::vector<std::size_t> coveredIndices_;
    CellBox stampedBox_;
};

using Sprite = std::shared_ptr<const std::vector<Voxel>>;

/// The surface of a dense grid: the voxels that have an empty neighbour on at least one side.
Sprite toSprite(const Cell& size, std::span<const std::uint8_t> data);

/// Stamps movers into a world of bricks that the host keeps. It copies only the bricks that movers are in.
class BrickStamper {
public:
    /// Gives the cells of the brick that starts at a cell, to be changed in place.
    using Bricks = std::function<std::span<std::uint8_t, brickCells>(const Cell& first)>;

    BrickStamper(const Cell& size, Bricks bricks) : size_(size), bricks_(std::move(bricks)) {}

    /// Adds or moves a mover. Where two overlap, the higher id wins.
    void put(std::int64_t id, Sprite sprite, const Cell& origin, std::uint8_t base = 1);
    void remove(std::int64_t id);
    /// Makes a permanent edit, which outlasts any mover over it. An edit that the host makes directly in a brick is
    /// permanent too, unless it writes the same slot that a mover shows in that cell.
    void writeBase(std::span<const Voxel> voxels);

    /// Rewrites the bricks in which movers or edits have changed, and returns their first cells.
    std::vector<Cell> commit();

private:
    using Slots = std::array<std::uint8_t, brickCells>;

    struct Write {
        std::uint16_t index = 0;  ///< The cell's index in its brick.
        std::uint8_t slot = 0;
    };
    using Writes = std::vector<Write>;

    struct Mover {
        Sprite sprite;
        Cell origin{};
        std::uint8_t base = 1;
        std::vector<Cell> bricks;  ///< The first cell of each brick that the mover is in.
    };

    struct Brick {
        std::map<std::int64_t, Writes> movers;
        Writes edits;   ///< Permanent edits that wait for the next commit.
        Slots base{};   ///< The brick without its movers.
        Slots shown{};  ///< The brick as the last commit left it.
    };

    /// Lists the brick for the next commit, and returns the stamper's copy of it.
    Brick& markChanged(const Cell& first);
    static void rewrite(Brick& brick, std::span<std::uint8_t, brickCells> hostCells);

    Cell size_;
    Bricks bricks_;
    std::map<std::int64_t, Mover> movers_;
    std::map<Cell, Brick> heldBricks_;
    std::vector<Cell> changedBricks_;
};

}  // namespace kiln::runtime
