// Playing voxel effects, and stamping things that move into a voxel world. Slot 0 is empty. A `base` moves a mover's
// slots into the world's palette: slot v is written as base + v - 1, up to 255.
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

/// A voxel output as a dense grid that changes with time. It loops if its timeline does, and else holds.
class VoxelEffect {
public:
    static Result<VoxelEffect> create(const Asset& asset, std::string_view output);

    /// These two return a box around all that has changed. After an error the grid is as it was.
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
    std::size_t index_ = 0;
    double time_ = 0;
    std::vector<std::uint8_t> data_;
};

/// For a world that is one dense grid. Voxels outside it are left out.
class GridStamper {
public:
    /// A `base` of another length is cut or filled up with empty cells.
    GridStamper(const Cell& size, std::vector<std::uint8_t> base);

    /// Puts back what the last stamp covered, and writes these. Returns the union of the old and the new box.
    CellBox stamp(std::span<const Voxel> voxels, std::uint8_t base = 1);
    /// A permanent edit, in which slot 0 carves. Under a mover it shows once that has left.
    CellBox writeBase(std::span<const Voxel> voxels);

    const Cell& size() const { return size_; }
    std::span<const std::uint8_t> data() const { return shown_; }

private:
    Cell size_;
    std::vector<std::uint8_t> base_;
    std::vector<std::uint8_t> shown_;
    std::vector<bool> isCovered_;
    std::vector<std::size_t> covered_;
    CellBox stamped_;
};

using Sprite = std::shared_ptr<const std::vector<Voxel>>;

/// The voxels of a dense grid that have an empty side.
Sprite toSprite(const Cell& size, std::span<const std::uint8_t> data);

/// For a world of bricks that the host keeps. It copies only the bricks that movers are in.
class BrickStamper {
public:
    /// Gives the cells of the brick that starts at a cell, to be changed in place.
    using Bricks = std::function<std::span<std::uint8_t, brickCells>(const Cell& first)>;

    BrickStamper(const Cell& size, Bricks bricks) : size_(size), bricks_(std::move(bricks)) {}

    /// Adds or moves a mover. Where two overlap, the higher id wins.
    void put(std::int64_t id, Sprite sprite, const Cell& origin, std::uint8_t base = 1);
    void remove(std::int64_t id);
    /// A permanent edit, which outlasts any mover over it. So does one that the host makes in a brick itself, unless
    /// it writes the very slot that a mover shows there.
    void writeBase(std::span<const Voxel> voxels);

    /// Rewrites the bricks in which movers or edits have changed, and returns their first cells.
    std::vector<Cell> commit();

private:
    using Slots = std::array<std::uint8_t, brickCells>;
    using Writes = std::vector<std::pair<std::uint16_t, std::uint8_t>>;

    struct Mover {
        Sprite sprite;
        Cell origin{};
        std::uint8_t base = 1;
        std::vector<Cell> bricks;
    };

    struct Brick {
        std::map<std::int64_t, Writes> movers;
        Writes edits;
        Slots base{};
        Slots shown{};  ///< As the last commit left it.
    };

    Brick& changed(const Cell& first);

    Cell size_;
    Bricks bricks_;
    std::map<std::int64_t, Mover> movers_;
    std::map<Cell, Brick> held_;
    std::vector<Cell> changed_;
};

}  // namespace kiln::runtime
