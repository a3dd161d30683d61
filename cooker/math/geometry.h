// Vectors, boxes and transforms, without those of glm's functions that call libm.
#pragma once

#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <limits>

namespace kiln {

using glm::mat3;
using glm::vec2;
using glm::vec3;
using glm::vec4;

/// The rare case of `normalizeOr`, which is apart so that the usual case is small enough to be inlined.
[[gnu::cold, gnu::noinline]] inline vec3 normalizeExtremeOr(vec3 vector, vec3 fallback) {
    // Scaling by a power of two keeps the direction exactly, and brings the square back into a float's range.
    vector *= glm::dot(vector, vector) < 1 ? 0x1p64F : 0x1p-64F;
    const float squaredLength = glm::dot(vector, vector);
    if (squaredLength > 1e-36F && squaredLength < 1e38F) {
        return vector * (1 / std::sqrt(squaredLength));
    }
    return fallback;
}

/// Returns the vector at unit length, or `fallback` if it is zero, not finite or too extreme to normalise.
inline vec3 normalizeOr(vec3 vector, vec3 fallback) {
    const float squaredLength = glm::dot(vector, vector);
    if (squaredLength >= 1e-30F && squaredLength <= 1e30F) {
        return vector * (1 / std::sqrt(squaredLength));
    }
    return normalizeExtremeOr(vector, fallback);
}

/// Returns some unit vector at a right angle to `direction`, which must have unit length.
inline vec3 perpendicular(vec3 direction) {
    const bool isFarFromX = std::abs(direction.x) < 0.9F;
    const vec3 axis = isFarFromX ? vec3(1, 0, 0) : vec3(0, 0, -1);
    const vec3 alongDirection = direction * glm::dot(axis, direction);
    return normalizeOr(axis - alongDirection, axis);
}

/// An axis-aligned box that includes its faces. The default box is empty.
struct Box {
    vec3 min{std::numeric_limits<float>::max()};
    vec3 max{std::numeric_limits<float>::lowest()};

    bool empty() const { return min.x > max.x; }
    vec3 size() const { return empty() ? vec3(0) : max - min; }
    vec3 center() const { return empty() ? vec3(0) : (min + max) * 0.5F; }

    /// Bits 0, 1 and 2 of `index` pick the high side in X, Y and Z.
    vec3 corner(int index) const {
        const float x = (index & 1) != 0 ? max.x : min.x;
        const float y = (index & 2) != 0 ? max.y : min.y;
        const float z = (index & 4) != 0 ? max.z : min.z;
        return {x, y, z};
    }

    bool touches(const Box& other) const {
        return min.x <= other.max.x && min.y <= other.max.y && min.z <= other.max.z && max.x >= other.min.x &&
               max.y >= other.min.y && max.z >= other.min.z;
    }
    bool holds(vec3 point) const { return touches({point, point}); }

    void add(vec3 point) { add(Box{point, point}); }
    void add(const Box& other) {
        min = glm::min(min, other.min);
        max = glm::max(max, other.max);
    }
};

/// Quaternions are (x, y, z, w), as the `rotation` attribute holds them.
constexpr vec4 noRotation{0, 0, 0, 1};

/// Returns the rotation that applies `first` and then `second`.
vec4 composeRotations(vec4 second, vec4 first);
/// Returns the rotation as it looks once the axes on which `scale` is negative are flipped.
vec4 reflected(vec4 rotation, vec3 scale);
/// Returns the rotation that turns about X, then Y, then Z.
vec4 rotationFromDegrees(vec3 degrees);
/// The axes must be orthonormal and right-handed.
vec4 rotationFromAxes(const mat3& axes);
/// The quaternion may have any length. A zero quaternion gives the identity.
mat3 matrixOf(vec4 rotation);

/// A linear map followed by a translation.
struct Affine {
    mat3 linear{1};
    vec3 translation{0};

    vec3 point(vec3 position) const { return linear * position + translation; }

    bool mirrors() const {
        const float determinant = glm::dot(linear[0], glm::cross(linear[1], linear[2]));
        return determinant < 0;
    }

    /// Returns the inverse transpose up to a positive factor, which is defined even where a scale is 0.
    mat3 forNormals() const;
    /// Returns the transform that applies `inner` and then this one.
    Affine after(const Affine& inner) const { return {linear * inner.linear, point(inner.translation)}; }
};

/// A pose scales, then rotates, then translates.
struct Pose {
    vec3 translation{0};
    vec4 rotation = noRotation;
    vec3 scale{1};

    Affine affine() const;
};

}  // namespace kiln
