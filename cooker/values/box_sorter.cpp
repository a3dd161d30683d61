#include "values/box_sorter.h"

#include <bit>

#include "math/parallel.h"
#include "values/geometry.h"

namespace kiln {
namespace {

/// Cuts each axis into slices, and keeps a bit for each of up to 64 boxes that reaches into the slice.
class Slices {
public:
    static constexpr std::size_t mostBoxes = 64;

    explicit Slices(const Box& all) : low_(all.min), scale_(static_cast<float>(count) / glm::max(all.size(), 1e-20F)) {}

    void add(const Box& box, std::size_t bit) {
        for (int axis = 0; axis < 3; ++axis) {
            for (std::size_t slice = sliceOf(box.min, axis); slice <= sliceOf(box.max, axis); ++slice) {
                masks_.at(static_cast<std::size_t>(axis))[slice] |= std::uint64_t{1} << bit;
            }
        }
    }
    std::uint64_t near(vec3 point) const {
        return masks_[0][sliceOf(point, 0)] & masks_[1][sliceOf(point, 1)] & masks_[2][sliceOf(point, 2)];
    }

private:
    static constexpr std::size_t count = 256;

    /// In this order `max` turns a NaN into 0.
    std::size_t sliceOf(vec3 point, int axis) const {
        return static_cast<std::uint8_t>(
            static_cast<int>(std::min(std::max(0.0F, (point[axis] - low_[axis]) * scale_[axis]), float{count - 1})));
    }

    vec3 low_;
    vec3 scale_;
    std::array<std::array<std::uint64_t, count>, 3> masks_{};
};

}  // namespace

std::vector<std::vector<std::uint32_t>> rowsInBoxes(const Column& positions, std::span<const Box> boxes) {
    std::vector<std::vector<std::uint32_t>> rows(boxes.size());
    if (boxes.empty() || positions.size() == 0) {
        return rows;
    }
    Box all = boundsOf(positions);
    if (!std::isfinite(glm::dot(all.size(), vec3(1))) || all.empty()) {
        all = {vec3(-1e30F), vec3(1e30F)};
    }
    std::vector<std::size_t> touched;
    for (std::size_t box = 0; box < boxes.size(); ++box) {
        if (boxes[box].touches(all)) {
            touched.push_back(box);
        }
    }
    parallelRanges(touched.size(), Slices::mostBoxes, [&](std::size_t first, std::size_t last) {
        Slices slices(all);
        for (std::size_t at = first; at < last; ++at) {
            slices.add(boxes[touched[at]], at - first);
        }
        const auto points = view<3>(positions);
        for (std::uint32_t row = 0, size = static_cast<std::uint32_t>(positions.size()); row < size; ++row) {
            const vec3 point(points.components[0][row], points.components[1][row], points.components[2][row]);
            for (std::uint64_t near = slices.near(point); near != 0; near &= near - 1) {
                const std::size_t box = touched[first + static_cast<std::size_t>(std::countr_zero(near))];
                if (boxes[box].holds(point)) {
                    rows[box].push_back(row);
                }
            }
        }
    });
    return rows;
}

}  // namespace kiln
