#include <cmath>

#include "failure.h"
#include "kiln/runtime/voxels.h"

namespace kiln::runtime {
namespace {

template <class Visit>
void forEachVoxel(const Frame& frame, const Visit& visit) {
    for (std::size_t index = 0; index < frame.slots.size(); ++index) {
        if (frame.slots[index] != 0) {
            visit(cellOfBrick(frame.bricks[index / brickCells], index % brickCells), frame.slots[index]);
        }
    }
}

}  // namespace

std::vector<Voxel> voxelsOf(const Frame& frame, const Cell& offset) {
    std::vector<Voxel> voxels;
    forEachVoxel(frame, [&](const Cell& cell, std::uint8_t slot) {
        voxels.push_back({{cell[0] + offset[0], cell[1] + offset[1], cell[2] + offset[2]}, slot});
    });
    return voxels;
}

Result<VoxelEffect> VoxelEffect::create(const Asset& asset, std::string_view output) {
    const Output* found = asset.output(output);
    if (found == nullptr || found->kind != OutputKind::Voxels || !found->cells) {
        return Error{ErrorCode::NotFound, "`" + asset.name() + "` has no voxel output `" + std::string(output) + "`"};
    }
    VoxelEffect effect(asset, found);
    const Result<CellBox> shown = effect.reset();
    return shown ? Result(std::move(effect)) : shown.error();
}

Result<CellBox> VoxelEffect::tick(double dt) { return show(std::isfinite(dt) ? std::max(time_ + dt, 0.0) : time_); }
Result<CellBox> VoxelEffect::reset() { return show(0); }

Result<CellBox> VoxelEffect::show(double time) {
    const double place = std::floor(time * output_->fps + 1e-6);
    const auto index = static_cast<std::size_t>(output_->loop ? std::fmod(place, output_->frames)
                                                              : std::min(place, output_->frames - 1.0));
    if (frame_ && index == index_) {
        time_ = time;
        return CellBox();
    }
    const Result<FramePtr> next = asset_.frame(output_->name, index);
    if (!next) {
        return next.error();
    }
    return guarded([&] {
        data_.resize(cellCount(size()));
        CellBox filled;
        for (const Frame* frame : {frame_.get(), next->get()}) {
            forEachVoxel(frame != nullptr ? *frame : Frame(), [&](const Cell& cell, std::uint8_t slot) {
                if (isWithin(cell, size())) {
                    data_[indexIn(size(), cell)] = frame == next->get() ? slot : 0;
                    filled.add(cell);
                }
            });
        }
        const bool follows = frame_ && index == index_ + 1;
        frame_ = *next;
        index_ = index;
        time_ = time;
        return follows ? frame_->dirty : filled;
    });
}

}  // namespace kiln::runtime
