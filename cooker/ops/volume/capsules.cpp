#include "ops/volume/capsules.h"

#include <algorithm>

#include "ops/geo/instances.h"

namespace kiln {

Box Capsule::bounds(float margin) const {
    const float reach = std::max(radii.x, radii.y) + margin;
    return {.min = glm::min(from, to) - reach, .max = glm::max(from, to) + reach};
}

Capsules capsulesOf(const Geometry& geometry, bool streaks) {
    Capsules result{.points = loosePoints(geometry)};
    const Column positionColumn = result.points.get("position");
    const Column sizeColumn = result.points.get("size");
    const Column tailColumn = result.points.get("tail");
    const auto positions = view<3>(positionColumn);
    const auto tails = view<3>(tailColumn);
    const auto radiusOf = [&](std::uint32_t row) { return std::max(sizeColumn.floats()[row] / 2, 0.0F); };

    // The rows of the paths follow those of the points.
    const auto pointCount = static_cast<std::uint32_t>(geometry.points ? geometry.points->size : 0);
    for (std::uint32_t row = 0; row < pointCount; ++row) {
        const vec3 position = positions[row];
        const vec3 tail = streaks ? tails[row] : vec3(0);
        result.capsules.push_back({.from = position, .to = position + tail, .radii = vec2(radiusOf(row)), .row = row});
    }
    if (!geometry.paths) {
        return result;
    }

    for (const Path& path : geometry.paths->runs) {
        // A path of one point has no segment, but still gets a ball.
        const std::uint32_t capsuleCount = path.count == 1 ? 1 : path.segments();
        for (std::uint32_t step = 0; step < capsuleCount; ++step) {
            const std::uint32_t fromRow = pointCount + path.row(step);
            const std::uint32_t toRow = pointCount + path.row(step + 1);
            result.capsules.push_back({
                .from = positions[fromRow],
                .to = positions[toRow],
                .radii = {radiusOf(fromRow), radiusOf(toRow)},
                .row = fromRow,
            });
        }
    }
    return result;
}

}  // namespace kiln
