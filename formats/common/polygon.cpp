#include "common/polygon.h"

#include <algorithm>
#include <cmath>

namespace kiln::formats {
namespace {

using Point = std::array<double, 2>;

/// Drops the axis that the polygon faces most, and leaves it counter-clockwise.
std::vector<Point> flattened(std::span<const std::array<float, 3>> corners) {
    std::array<double, 3> area{};
    for (std::size_t at = 0; at < corners.size(); ++at) {
        const auto& from = corners[at];
        const auto& to = corners[(at + 1) % corners.size()];
        for (std::size_t axis = 0; axis < 3; ++axis) {
            area[axis] += (double{from[(axis + 1) % 3]} - to[(axis + 1) % 3]) *
                          (double{from[(axis + 2) % 3]} + to[(axis + 2) % 3]);
        }
    }
    const auto axis = static_cast<std::size_t>(
        std::ranges::max_element(area, {}, [](double part) { return std::abs(part); }) - area.begin());
    std::vector<Point> points;
    for (const auto& corner : corners) {
        points.push_back({corner[(axis + 1) % 3], corner[(axis + 2) % 3] * (area[axis] < 0 ? -1.0 : 1.0)});
    }
    return points;
}

double turn(const Point& a, const Point& b, const Point& c) {
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

}  // namespace

std::vector<std::uint32_t> triangulatePolygon(std::span<const std::array<float, 3>> corners) {
    const auto count = static_cast<std::uint32_t>(corners.size());
    if (count <= 3) {
        return count == 3 ? std::vector<std::uint32_t>{0, 1, 2} : std::vector<std::uint32_t>();
    }
    const std::vector<Point> points = flattened(corners);
    std::vector<std::uint32_t> next(count);
    std::vector<std::uint32_t> previous(count);
    std::vector<std::uint32_t> dents;  // Only a corner that does not bulge can stand inside an ear. Sorted by x.
    for (std::uint32_t at = 0; at < count; ++at) {
        next[at] = (at + 1) % count;
        previous[at] = (at + count - 1) % count;
        if (turn(points[previous[at]], points[at], points[next[at]]) <= 0) {
            dents.push_back(at);
        }
    }
    const auto xOf = [&](std::uint32_t corner) { return points[corner][0]; };
    std::ranges::stable_sort(dents, {}, xOf);
    const auto isEar = [&](std::uint32_t tip) {
        const Point &a = points[previous[tip]], &b = points[tip], &c = points[next[tip]];
        const auto [left, right] = std::minmax({a[0], b[0], c[0]});
        return turn(a, b, c) > 0 &&
               std::none_of(std::ranges::lower_bound(dents, left, {}, xOf),
                            std::ranges::upper_bound(dents, right, {}, xOf), [&](std::uint32_t dent) {
                                const Point& p = points[dent];
                                return next[dent] != dent && p != a && p != b && p != c && turn(a, b, p) >= 0 &&
                                       turn(b, c, p) >= 0 && turn(c, a, p) >= 0;
                            });
    };
    std::vector<std::uint32_t> triangles;
    for (std::uint32_t tip = 1, left = count, misses = 0; left >= 3;) {
        if (misses < left && !isEar(tip)) {
            tip = next[tip];
            ++misses;
            continue;
        }
        triangles.insert(triangles.end(), {previous[tip], tip, next[tip]});
        const std::uint32_t after = next[previous[tip]] = next[tip];
        previous[after] = previous[tip];
        next[tip] = tip;
        tip = next[after];  // Skipping one keeps the triangles small and even.
        --left;
        misses = 0;
    }
    return triangles;
}

}  // namespace kiln::formats
