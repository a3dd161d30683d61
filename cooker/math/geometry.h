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

inline vec3 normalizeOr(vec3 vector, vec3 fallback) {
    float squared = glm::dot(vector, vector);
    if (squared < 1e-30F || squared > 1e30F) {
        vector *= squared < 1 ? 0x1p64F : 0x1p-64F;
        squared = glm::dot(vector, vector);
    }
    return squared > 1e-36F && squared < 1e38F ? vector * (1 / std::sqrt(squared)) : fallback;
}

/// Some unit vector at a right angle to a unit vector.
inline vec3 perpendicular(vec3 direction) {
    const vec3 helper = std::abs(direction.x) < 0.9F ? vec3(1, 0, 0) : vec3(0, 0, -1);
    return normalizeOr(helper - direction * glm::dot(helper, direction), helper);
}

struct Box {
    vec3 min{std::numeric_limits<float>::max()};
    vec3 max{std::numeric_limits<float>::lowest()};

    bool empty() const { return min.x > max.x; }
    vec3 size() const { return empty() ? vec3(0) : max - min; }
    vec3 center() const { return empty() ? vec3(0) : (min + max) * 0.5F; }
    vec3 corner(int index) const {
        return {(index & 1) != 0 ? max.x : min.x, (index & 2) != 0 ? max.y : min.y, (index & 4) != 0 ? max.z : min.z};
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

/// `second` after `first`.
vec4 composeRotations(vec4 second, vec4 first);
/// The rotation as it looks once the axes on which `scale` is negative are flipped.
vec4 reflected(vec4 rotation, vec3 scale);
/// About X, then Y, then Z.
vec4 rotationFromDegrees(vec3 degrees);
/// The axes must be orthonormal and right-handed.
vec4 rotationFromAxes(const mat3& axes);
/// Any length will do; zero is no rotation.
mat3 matrixOf(vec4 rotation);

struct Affine {
    mat3 linear{1};
    vec3 translation{0};

    vec3 point(vec3 position) const { return linear * position + translation; }
    bool mirrors() const { return glm::dot(linear[0], glm::cross(linear[1], linear[2])) < 0; }
    /// The inverse transpose up to a positive factor, and defined even where a scale is 0.
    mat3 forNormals() const;
    Affine after(const Affine& inner) const { return {linear * inner.linear, point(inner.translation)}; }
};

/// Scale, then rotation, then translation.
struct Pose {
    vec3 translation{0};
    vec4 rotation = noRotation;
    vec3 scale{1};

    Affine affine() const;
};

}  // namespace kiln
