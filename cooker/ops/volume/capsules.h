#pragma once

#include "values/geometry.h"

namespace kiln {

/// A tube with round ends, each of its own radius.
struct Capsule {
    vec3 from{0};
    vec3 to{0};
    vec2 radii{0};
    std::uint32_t row = 0;  ///< Of the point at `from`.

    /// From the axis, and the radius there.
    std::pair<float, float> measure(vec3 point) const {
        const float length = glm::dot(to - from, to - from);
        const float share = length > 0 ? std::clamp(glm::dot(point - from, to - from) / length, 0.0F, 1.0F) : 0;
        return {glm::distance(point, from + (to - from) * share), radii.x + (radii.y - radii.x) * share};
    }
    float distanceTo(vec3 point) const {
        const auto [distance, radius] = measure(point);
        return distance - radius;
    }
    Box bounds(float margin) const {
        const float reach = std::max(radii.x, radii.y) + margin;
        return {glm::min(from, to) - reach, glm::max(from, to) + reach};
    }
};

struct Capsules {
    Attributes points;
    std::vector<Capsule> capsules;
};

/// A ball as wide as its `size` for each point, or with `streaks` a tube along its `tail`; and a tube for each segment
/// of each path.
Capsules capsulesOf(const Geometry& geometry, bool streaks);

}  // namespace kiln
