#include "ops/volume/capsules.h"

#include "ops/geo/instances.h"

namespace kiln {

Capsules capsulesOf(const Geometry& geometry, bool streaks) {
    Capsules all{loosePoints(geometry), {}};
    const Attributes& points = all.points;
    const Column places = points.get("position");
    const Column sizes = points.get("size");
    const Column tails = points.get("tail");
    const auto radius = [&](std::uint32_t row) { return std::max(sizes.floats()[row] / 2, 0.0F); };
    const auto loose = static_cast<std::uint32_t>(geometry.points ? geometry.points->size : 0);
    for (std::uint32_t row = 0; row < loose; ++row) {
        const vec3 tail = !streaks ? vec3(0) : view<3>(tails)[row];
        all.capsules.push_back({view<3>(places)[row], view<3>(places)[row] + tail, vec2(radius(row)), row});
    }
    for (const Path& path : geometry.paths ? geometry.paths->runs : std::vector<Path>()) {
        for (std::uint32_t step = 0; step < std::max(path.segments(), std::min(path.count, 1U)); ++step) {
            const std::uint32_t from = loose + path.row(step);
            const std::uint32_t to = loose + path.row(step + 1);
            all.capsules.push_back({view<3>(places)[from], view<3>(places)[to], {radius(from), radius(to)}, from});
        }
    }
    return all;
}

}  // namespace kiln
