#include "ops/path/shapes.h"

#include <algorithm>
#include <cmath>

#include "math/parallel.h"
#include "math/portable.h"
#include "ops/geo/zeros.h"

namespace kiln {
namespace {

/// One path whose points are at `positionOf(step)`. The count is a double, so that a huge one cannot overflow.
template <class PositionOf>
Paths tracePath(double pointCount, bool closed, const PositionOf& positionOf) {
    expectMemory(pointCount * sizeof(vec3));

    Paths paths;
    paths.points.size = static_cast<std::size_t>(pointCount);
    const auto positions = paths.points.create<3>("position");
    parallelFor(paths.points.size, [&positionOf, positions](std::size_t step) {
        const vec3 position = positionOf(step);
        positions.set(step, withoutNegativeZeros(position));
    });

    paths.runs.push_back({.first = 0, .count = static_cast<std::uint32_t>(paths.points.size), .closed = closed});
    return paths;
}

double pointCountForSegments(double segments, bool closed) { return closed ? segments : segments + 1; }

struct CatmullRomSpline {
    std::span<const vec3> points;
    bool closed = false;

    /// Beyond its ends, a closed spline wraps around and an open one repeats its end points.
    vec3 controlPoint(std::ptrdiff_t index) const {
        const auto count = static_cast<std::ptrdiff_t>(points.size());
        if (closed) {
            return points[static_cast<std::size_t>((index + count) % count)];
        }
        return points[static_cast<std::size_t>(std::clamp<std::ptrdiff_t>(index, 0, count - 1))];
    }

    /// The velocity at a control point, for a parameter that grows by the root of the distance between points.
    vec3 velocityAt(std::ptrdiff_t index) const {
        const vec3 before = controlPoint(index - 1);
        const vec3 middle = controlPoint(index);
        const vec3 after = controlPoint(index + 1);
        const float timeBefore = std::sqrt(glm::distance(before, middle));
        const float timeAfter = std::sqrt(glm::distance(middle, after));
        if (timeBefore == 0 && timeAfter == 0) {
            return vec3(0);
        }

        const vec3 meanVelocity = (after - before) / (timeBefore + timeAfter);
        if (timeBefore == 0 || timeAfter == 0) {
            return meanVelocity;
        }
        return (middle - before) / timeBefore - meanVelocity + (after - middle) / timeAfter;
    }

    /// The cubic Hermite curve from one control point to the next, for `t` from 0 to 1.
    vec3 positionAt(std::ptrdiff_t index, float t) const {
        const vec3 from = controlPoint(index);
        const vec3 to = controlPoint(index + 1);
        const float duration = std::sqrt(glm::distance(from, to));
        const vec3 leaving = velocityAt(index) * duration;
        const vec3 arriving = velocityAt(index + 1) * duration;

        const float eased = t * t * (3 - 2 * t);
        const vec3 bulge = (leaving * (1 - t) - arriving * t) * (t * (1 - t));
        return from + (to - from) * eased + bulge;
    }
};

}  // namespace

Paths makePolyline(std::span<const vec3> points, bool closed) {
    const auto positionOf = [&](std::size_t step) { return points[step]; };
    return tracePath(static_cast<double>(points.size()), closed, positionOf);
}

Paths makeLine(vec3 from, vec3 to, std::size_t segments) {
    const auto segmentCount = static_cast<double>(segments);
    const auto positionOf = [&](std::size_t step) {
        const double share = static_cast<double>(step) / segmentCount;
        return vec3(glm::mix(glm::dvec3(from), glm::dvec3(to), share));
    };
    return tracePath(segmentCount + 1, /*closed=*/false, positionOf);
}

Paths makeCoil(const Coil& coil, double segments) {
    const auto positionOf = [&](std::size_t step) {
        const double share = static_cast<double>(step) / segments;
        const SineCosine angle = sineCosineOfTurns(coil.firstTurn + (coil.lastTurn - coil.firstTurn) * share);
        const float radius = coil.firstRadius + (coil.lastRadius - coil.firstRadius) * static_cast<float>(share);
        const float height = coil.height * static_cast<float>(share);
        return vec3(radius * angle.cosine, height, -radius * angle.sine);
    };
    return tracePath(pointCountForSegments(segments, coil.closed), coil.closed, positionOf);
}

Paths makeSpline(std::span<const vec3> points, bool closed, std::size_t steps) {
    const CatmullRomSpline spline{.points = points, .closed = closed};
    const auto positionOf = [&](std::size_t step) {
        const auto index = static_cast<std::ptrdiff_t>(step / steps);
        const float t = static_cast<float>(step % steps) / static_cast<float>(steps);
        return spline.positionAt(index, t);
    };

    const std::size_t spanCount = closed ? points.size() : points.size() - 1;
    const double segments = static_cast<double>(spanCount) * static_cast<double>(steps);
    return tracePath(pointCountForSegments(segments, closed), closed, positionOf);
}

}  // namespace kiln
