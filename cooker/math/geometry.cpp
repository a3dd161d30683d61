#include "math/geometry.h"

#include <glm/gtc/quaternion.hpp>

#include "math/portable.h"

namespace kiln {

vec4 composeRotations(vec4 second, vec4 first) {
    const vec3 a(second);
    const vec3 b(first);
    return {a * first.w + b * second.w + glm::cross(a, b), second.w * first.w - glm::dot(a, b)};
}

vec4 reflected(vec4 rotation, vec3 scale) {
    const vec3 signs = glm::mix(vec3(1), vec3(-1), glm::lessThan(scale, vec3(0)));
    return {vec3(rotation) * signs * (signs.x * signs.y * signs.z) + 0.0F, rotation.w};
}

vec4 rotationFromDegrees(vec3 degrees) {
    vec4 rotation = noRotation;
    for (int axis = 0; axis < 3; ++axis) {
        const SineCosine half = sineCosineOfTurns(double{degrees[axis]} / 720);
        vec4 turn(0, 0, 0, half.cosine);
        turn[axis] = half.sine;
        rotation = composeRotations(turn, rotation);
    }
    return rotation;
}

vec4 rotationFromAxes(const mat3& axes) {
    const glm::quat turn = glm::quat_cast(axes);
    return {turn.x, turn.y, turn.z, turn.w};
}

mat3 matrixOf(vec4 rotation) {
    const double x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    const double norm = x * x + y * y + z * z + w * w;
    const double two = norm > 0 ? 2 / norm : 0;
    // What rounding leaves of a right angle becomes 0, so that quarter turns keep boxes square.
    const auto entry = [](double value) { return std::abs(value) < 2e-7 ? 0.0F : static_cast<float>(value); };
    return {entry(1 - two * (y * y + z * z)), entry(two * (x * y + z * w)),     entry(two * (x * z - y * w)),
            entry(two * (x * y - z * w)),     entry(1 - two * (x * x + z * z)), entry(two * (y * z + x * w)),
            entry(two * (x * z + y * w)),     entry(two * (y * z - x * w)),     entry(1 - two * (x * x + y * y))};
}

mat3 Affine::forNormals() const {
    const mat3 cofactors(glm::cross(linear[1], linear[2]), glm::cross(linear[2], linear[0]),
                         glm::cross(linear[0], linear[1]));
    return mirrors() ? -cofactors : cofactors;
}

Affine Pose::affine() const {
    const mat3 axes = matrixOf(rotation);
    return {{axes[0] * scale.x, axes[1] * scale.y, axes[2] * scale.z}, translation};
}

}  // namespace kiln
