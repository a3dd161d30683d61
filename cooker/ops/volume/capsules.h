// Points and paths as solid shapes.
#pragma once

#include <algorithm>

#include "values/geometry.h"

namespace kiln {

/// A tube with round ends, each of its own radius.
struct Capsule {
    vec3 from{0};
    vec3 to{0};
    vec2 radii{0};
    std::uint32_t row = 0;  ///< The row of the point at `from`.

    struct Measurement {
        float distance;  ///< From a point to the nearest place on the axis.
        float radius;    ///< The capsule's radius at that place.
    };

    Measurement measure(vec3 point) const {
        const vec3 axis = to - from;
        const float squaredLength = glm::dot(axis, axis);
        float share = 0;
        if (squaredLength > 0) {
            share = std::clamp(glm::dot(point - from, axis) / squaredLength, 0.0F, 1.0F);
        }

        const vec3 nearest = from + axis * share;
        return {.distance = glm::distance(point, nearest), .radius = radii.x + (radii.y - radii.x) * share};
    }

    /// The result is negative inside the capsule.
    float distanceTo(vec3 point) const {
        const Measurement measurement = measure(point);
        return measurement.distance - measurement.radius;
    }

    Box bounds(float margin) const;
};

struct Capsules {
    Attributes points;
    std::vector<Capsule> capsules;
};

/// A ball as wide as its `size` for each point, or with `streaks` a tube along its `tail`; and a tube for each segment
/// of each path.
Capsules capsulesOf(const Geometry& geometry, bool streaks);

}  // namespace kiln
