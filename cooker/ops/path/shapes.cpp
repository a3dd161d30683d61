#include "ops/path/shapes.h"

#include "math/parallel.h"
#include "math/portable.h"

namespace kiln {
namespace {

template <class PositionOf>
Paths traced(double count, bool closed, const PositionOf& positionOf) {
    expectMemory(count * 12);
    Paths paths{{static_cast<std::size_t>(count), {}}, {}};
    parallelFor(paths.points.size, [&, positions = paths.points.create<3>("position")](std::size_t step) {
        positions.set(step, positionOf(step) + 0.0F);
    });
    paths.runs = {{0, static_cast<std::uint32_t>(paths.points.size), closed}};
    return paths;
}

/// The curve's velocity at `middle`, for a parameter that grows by the root of each distance.
vec3 velocityAt(vec3 before, vec3 middle, vec3 after) {
    const float in = std::sqrt(glm::distance(before, middle));
    const float out = std::sqrt(glm::distance(middle, after));
    if (in == 0 || out == 0) {
        return in + out > 0 ? (after - before) / (in + out) : vec3(0);
    }
    return (middle - before) / in - (after - before) / (in + out) + (after - middle) / out;
}

}  // namespace

Paths makePolyline(std::span<const vec3> points, bool closed) {
    return traced(static_cast<double>(points.size()), closed, [&](std::size_t step) { return points[step]; });
}

Paths makeLine(vec3 from, vec3 to, std::size_t segments) {
    const auto steps = static_cast<double>(segments);
    return traced(steps + 1, false, [&](std::size_t step) {
        return vec3(glm::mix(glm::dvec3(from), glm::dvec3(to), static_cast<double>(step) / steps));
    });
}

Paths makeCoil(const Coil& coil, double segments) {
    return traced(segments + (coil.closed ? 0 : 1), coil.closed, [&](std::size_t step) {
        const double along = static_cast<double>(step) / segments;
        const SineCosine angle = sineCosineOfTurns(coil.firstTurn + (coil.lastTurn - coil.firstTurn) * along);
        const float radius = coil.firstRadius + (coil.lastRadius - coil.firstRadius) * static_cast<float>(along);
        return vec3(radius * angle.cosine, coil.height * static_cast<float>(along), -radius * angle.sine);
    });
}

Paths makeSpline(std::span<const vec3> points, bool closed, std::size_t steps) {
    const std::size_t count = points.size();
    const auto point = [&](std::size_t index, std::size_t back = 0) {
        return closed ? points[(index + count - back) % count]
                      : points[std::min(std::max(index, back) - back, count - 1)];
    };
    return traced(static_cast<double>(closed ? count : count - 1) * static_cast<double>(steps) + (closed ? 0 : 1),
                  closed, [&](std::size_t step) {
                      const std::size_t span = step / steps;
                      const float t = static_cast<float>(step % steps) / static_cast<float>(steps);
                      const vec3 from = point(span);
                      const vec3 to = point(span + 1);
                      const float length = std::sqrt(glm::distance(from, to));
                      const vec3 leaving = velocityAt(point(span, 1), from, to) * length;
                      const vec3 arriving = velocityAt(from, to, point(span + 2)) * length;
                      return from + (to - from) * (t * t * (3 - 2 * t)) +
                             (leaving * (1 - t) - arriving * t) * (t * (1 - t));
                  });
}

}  // namespace kiln
