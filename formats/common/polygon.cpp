#include "common/polygon.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kiln::formats {
namespace {

struct PolygonPoint {
    double x = 0;
    double y = 0;

    bool operator==(const PolygonPoint&) const = default;
};

/// The polygon's normal by Newell's method. Each component is twice the signed area seen along that axis.
std::array<double, 3> newellNormal(std::span<const std::array<float, 3>> corners) {
    std::array<double, 3> normal{};
    for (std::size_t index = 0; index < corners.size(); ++index) {
        const std::array<float, 3>& from = corners[index];
        const std::array<float, 3>& to = corners[(index + 1) % corners.size()];
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::size_t u = (axis + 1) % 3;
            const std::size_t v = (axis + 2) % 3;
            normal[axis] += (double{from[u]} - to[u]) * (double{from[v]} + to[v]);
        }
    }
    return normal;
}

/// Drops the axis that the polygon faces most, and mirrors the result if needed to make it counter-clockwise.
std::vector<PolygonPoint> flattenPolygon(std::span<const std::array<float, 3>> corners) {
    const std::array<double, 3> normal = newellNormal(corners);
    std::size_t facingAxis = 0;
    for (std::size_t axis = 1; axis < 3; ++axis) {
        if (std::abs(normal[axis]) > std::abs(normal[facingAxis])) {
            facingAxis = axis;
        }
    }

    const std::size_t u = (facingAxis + 1) % 3;
    const std::size_t v = (facingAxis + 2) % 3;
    const double mirror = normal[facingAxis] < 0 ? -1.0 : 1.0;

    std::vector<PolygonPoint> points;
    points.reserve(corners.size());
    for (const std::array<float, 3>& corner : corners) {
        points.push_back({corner[u], corner[v] * mirror});
    }
    return points;
}

/// Twice the signed area of a triangle, which is positive if the triangle is counter-clockwise.
double doubledTriangleArea(const PolygonPoint& a, const PolygonPoint& b, const PolygonPoint& c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// Whether a point is inside a counter-clockwise triangle or on an edge of it, but not on one of its corners.
bool liesInTriangle(const PolygonPoint& point, const PolygonPoint& a, const PolygonPoint& b, const PolygonPoint& c) {
    if (point == a || point == b || point == c) {
        return false;
    }
    return doubledTriangleArea(a, b, point) >= 0 && doubledTriangleArea(b, c, point) >= 0 &&
           doubledTriangleArea(c, a, point) >= 0;
}

/// Cuts off one ear after another. An ear is a convex corner whose triangle holds no other corner.
class EarClipper {
public:
    explicit EarClipper(std::vector<PolygonPoint> points)
        : points_(std::move(points)), next_(points_.size()), previous_(points_.size()) {
        const auto count = static_cast<std::uint32_t>(points_.size());
        for (std::uint32_t corner = 0; corner < count; ++corner) {
            next_[corner] = (corner + 1) % count;
            previous_[corner] = (corner + count - 1) % count;
            if (areaAt(corner) <= 0) {
                reflexCorners_.push_back(corner);
            }
        }
        std::stable_sort(reflexCorners_.begin(), reflexCorners_.end(),
                         [this](std::uint32_t a, std::uint32_t b) { return points_[a].x < points_[b].x; });
    }

    std::vector<std::uint32_t> triangulate() {
        std::vector<std::uint32_t> triangles;
        std::uint32_t corner = 1;
        for (std::size_t remaining = points_.size(); remaining >= 3; --remaining) {
            const std::uint32_t tip = findEar(corner, remaining);
            const std::uint32_t before = previous_[tip];
            const std::uint32_t after = next_[tip];
            triangles.insert(triangles.end(), {before, tip, after});

            next_[before] = after;
            previous_[after] = before;
            next_[tip] = tip;

            // Skipping a corner keeps the triangles small and even.
            corner = next_[after];
        }
        return triangles;
    }

private:
    double areaAt(std::uint32_t corner) const {
        return doubledTriangleArea(points_[previous_[corner]], points_[corner], points_[next_[corner]]);
    }

    bool isClipped(std::uint32_t corner) const { return next_[corner] == corner; }

    bool isEar(std::uint32_t tip) const {
        const bool isConvex = areaAt(tip) > 0;
        if (!isConvex) {
            return false;
        }

        const PolygonPoint& a = points_[previous_[tip]];
        const PolygonPoint& b = points_[tip];
        const PolygonPoint& c = points_[next_[tip]];
        const auto [left, right] = std::minmax({a.x, b.x, c.x});

        // Only the reflex corners between the triangle's left and right ends need a test.
        const auto isLeftOf = [this](std::uint32_t corner, double x) { return points_[corner].x < x; };
        const auto isRightOf = [this](double x, std::uint32_t corner) { return x < points_[corner].x; };
        const auto first = std::lower_bound(reflexCorners_.begin(), reflexCorners_.end(), left, isLeftOf);
        const auto last = std::upper_bound(reflexCorners_.begin(), reflexCorners_.end(), right, isRightOf);
        for (auto reflex = first; reflex < last; ++reflex) {
            if (!isClipped(*reflex) && liesInTriangle(points_[*reflex], a, b, c)) {
                return false;
            }
        }
        return true;
    }

    /// The first ear from `start` on. A polygon that crosses itself may have none, and then `start` has to do.
    std::uint32_t findEar(std::uint32_t start, std::size_t remaining) const {
        std::uint32_t corner = start;
        for (std::size_t tried = 0; tried < remaining; ++tried) {
            if (isEar(corner)) {
                return corner;
            }
            corner = next_[corner];
        }
        return start;
    }

    std::vector<PolygonPoint> points_;
    std::vector<std::uint32_t> next_;  ///< The remaining corners form a ring. A clipped corner points to itself.
    std::vector<std::uint32_t> previous_;
    /// The corners that are not convex, sorted by x. Only such a corner can lie inside an ear.
    std::vector<std::uint32_t> reflexCorners_;
};

}  // namespace

std::vector<std::uint32_t> triangulatePolygon(std::span<const std::array<float, 3>> corners) {
    if (corners.size() < 3) {
        return {};
    }
    if (corners.size() == 3) {
        return {0, 1, 2};
    }
    return EarClipper(flattenPolygon(corners)).triangulate();
}

}  // namespace kiln::formats
