#include "frame_blender.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kiln::runtime {
namespace {

constexpr std::uint32_t gone = UINT32_MAX;

/// A quaternion and its negation are one rotation, so this takes the shorter way.
void blendRotation(float* own, const float* other, float share) {
    const float toward = std::inner_product(own, own + 4, other, 0.0F) < 0 ? -share : share;
    std::transform(own, own + 4, other, own, [=](float from, float to) { return from * (1 - share) + to * toward; });
    const float length = std::sqrt(std::inner_product(own, own + 4, own, 0.0F));
    std::transform(own, own + 4, own, [=](float component) { return length > 0 ? component / length : component; });
}

}  // namespace

void FrameBlender::matchById(const Table& from, const Table& to) {
    const auto ids = to.ints("id");
    rowsById_.resize(ids.size());
    for (std::uint32_t row = 0; row < ids.size(); ++row) {
        rowsById_[row] = {ids[row], row};
    }
    if (!std::ranges::is_sorted(rowsById_)) {
        std::ranges::sort(rowsById_);
    }
    partners_.assign(from.rows, gone);
    auto next = rowsById_.begin();
    std::ranges::transform(from.ints("id"), partners_.begin(), [&](std::int32_t id) {
        // Ids mostly come in the same order, so the next one is tried first.
        next = next != rowsById_.end() && next->first == id ? next
                                                            : std::ranges::lower_bound(rowsById_, std::pair(id, 0U));
        return next != rowsById_.end() && next->first == id ? (next++)->second : gone;
    });
}

void FrameBlender::blendTable(Table& table, const Table& to, float share, bool byId) {
    if (byId) {
        matchById(table, to);
    }
    for (Column& column : table.columns) {
        const Column* other = to.find(column.name);
        if (other == nullptr || other->type != column.type || !holdsFloats(column.type)) {
            continue;
        }
        buffers_.resize(std::max(buffers_.size(), buffersUsed_ + 1));
        std::vector<float>& values = buffers_[buffersUsed_++];
        values.assign(column.floats().begin(), column.floats().end());
        const std::size_t width = componentCount(column.type);
        const float* targets = other->floats().data();
        const bool isRotation = column.name == "rotation" && width == 4;
        for (std::size_t row = 0; row < table.rows; ++row) {
            const std::size_t partner = byId ? partners_[row] : row;
            float* own = &values[row * width];
            if (partner != gone && isRotation) {
                blendRotation(own, targets + partner * width, share);
            } else if (partner != gone) {
                std::transform(own, own + width, targets + partner * width, own,
                               [=](float from, float target) { return from + (target - from) * share; });
            }
        }
        column.bytes = std::as_bytes(std::span(values));
    }
}

const Frame& FrameBlender::blend(const Frame& from, const Frame& to, float share) {
    frame_ = from;
    buffersUsed_ = 0;
    blendTable(frame_.points, to.points, share, true);
    for (std::size_t index = 0; index < std::min(frame_.shapes.size(), to.shapes.size()); ++index) {
        Shape& shape = frame_.shapes[index];
        const Shape& other = to.shapes[index];
        blendTable(shape.instances, other.instances, share, true);
        if (shape.mesh.vertices.rows == other.mesh.vertices.rows &&
            std::ranges::equal(shape.mesh.indexBytes, other.mesh.indexBytes)) {
            blendTable(shape.mesh.vertices, other.mesh.vertices, share, false);
        }
    }
    return frame_;
}

}  // namespace kiln::runtime
