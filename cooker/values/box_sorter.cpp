#include "values/box_sorter.h"

#include <bit>

#include "math/parallel.h"
#include "values/geometry.h"

namespace kiln {
namespace {

/// Cuts each axis of a region into slices. Each slice has a bit for each of up to 64 boxes that reaches into it.
class BoxSliceTable {
public:
    static constexpr std::size_t maxBoxes = 64;

    explicit BoxSliceTable(const Box& region)
        : origin_(region.min), slicesPerMetre_(static_cast<float>(sliceCount) / glm::max(region.size(), minExtent)) {}

    void add(const Box& box, std::size_t bit) {
        for (int axis = 0; axis < 3; ++axis) {
            auto& masks = masks_.at(static_cast<std::size_t>(axis));
            const std::size_t lastSlice = sliceOf(box.max, axis);
            for (std::size_t slice = sliceOf(box.min, axis); slice <= lastSlice; ++slice) {
                masks[slice] |= std::uint64_t{1} << bit;
            }
        }
    }

    /// Returns the bits of the boxes that may hold the point.
    std::uint64_t candidatesAt(vec3 point) const {
        return masks_[0][sliceOf(point, 0)] & masks_[1][sliceOf(point, 1)] & masks_[2][sliceOf(point, 2)];
    }

private:
    static constexpr std::size_t sliceCount = 256;
    static constexpr float minExtent = 1e-20F;

    std::size_t sliceOf(vec3 point, int axis) const {
        const float slice = (point[axis] - origin_[axis]) * slicesPerMetre_[axis];
        const float notNegative = std::max(0.0F, slice);  // With its arguments in this order, `max` turns NaN into 0.
        const auto wholeSlice = static_cast<int>(std::min(notNegative, float{sliceCount - 1}));
        return static_cast<std::size_t>(wholeSlice);
    }

    vec3 origin_;
    vec3 slicesPerMetre_;
    std::array<std::array<std::uint64_t, sliceCount>, 3> masks_{};
};

/// Returns the bounds of the positions, or a huge box if they have no finite bounds.
Box regionToSlice(const Column& positions) {
    const Box bounds = boundsOf(positions);
    const bool isFinite = std::isfinite(glm::dot(bounds.size(), vec3(1)));
    if (!isFinite || bounds.empty()) {
        return {vec3(-1e30F), vec3(1e30F)};
    }
    return bounds;
}

/// Fills the lists of rows for one batch of boxes, which is given as indices into `boxes`.
void sortRowsIntoBatch(const Column& positions, const Box& region, std::span<const Box> boxes,
                       std::span<const std::size_t> batch, std::vector<std::vector<std::uint32_t>>& rowsByBox) {
    BoxSliceTable table(region);
    for (std::size_t bit = 0; bit < batch.size(); ++bit) {
        table.add(boxes[batch[bit]], bit);
    }

    const auto [xs, ys, zs] = view<3>(positions).components;
    const auto rowCount = static_cast<std::uint32_t>(positions.size());
    for (std::uint32_t row = 0; row < rowCount; ++row) {
        const vec3 point(xs[row], ys[row], zs[row]);
        std::uint64_t candidates = table.candidatesAt(point);
        while (candidates != 0) {
            const auto lowestBit = static_cast<std::size_t>(std::countr_zero(candidates));
            candidates &= candidates - 1;  // This clears the lowest bit.

            const std::size_t box = batch[lowestBit];
            if (boxes[box].holds(point)) {
                rowsByBox[box].push_back(row);
            }
        }
    }
}

}  // namespace

std::vector<std::vector<std::uint32_t>> rowsInBoxes(const Column& positions, std::span<const Box> boxes) {
    std::vector<std::vector<std::uint32_t>> rowsByBox(boxes.size());
    if (boxes.empty() || positions.size() == 0) {
        return rowsByBox;
    }

    const Box region = regionToSlice(positions);
    std::vector<std::size_t> boxesInRegion;
    for (std::size_t box = 0; box < boxes.size(); ++box) {
        if (boxes[box].touches(region)) {
            boxesInRegion.push_back(box);
        }
    }

    parallelRanges(boxesInRegion.size(), BoxSliceTable::maxBoxes, [&](std::size_t first, std::size_t last) {
        const std::span<const std::size_t> batch(&boxesInRegion[first], last - first);
        sortRowsIntoBatch(positions, region, boxes, batch, rowsByBox);
    });
    return rowsByBox;
}

}  // namespace kiln
