#include "math/geometry.h"

#include <glm/gtc/quaternion.hpp>

#include "math/portable.h"

namespace kiln {
namespace {

/// Rounding leaves tiny entries in the matrix of a quarter turn. They become 0, so that turned boxes stay square.
float snapMatrixEntry(double entry) {
    constexpr double roundingNoise = 2e-7;
    return std::abs(entry) < roundingNoise ? 0.0F : static_cast<float>(entry);
}

vec3 snapMatrixColumn(double x, double y, double z) {
    return {snapMatrixEntry(x), snapMatrixEntry(y), snapMatrixEntry(z)};
}

}  // namespace

vec4 composeRotations(vec4 second, vec4 first) {
    const vec3 secondAxis(second);
    const vec3 firstAxis(first);
    const vec3 axis = secondAxis * first.w + firstAxis * second.w + glm::cross(secondAxis, firstAxis);
    const float w = second.w * first.w - glm::dot(secondAxis, firstAxis);
    return {axis, w};
}

vec4 reflected(vec4 rotation, vec3 scale) {
    vec3 signs(1);
    for (int axis = 0; axis < 3; ++axis) {
        if (scale[axis] < 0) {
            signs[axis] = -1;
        }
    }

    const float handedness = signs.x * signs.y * signs.z;
    const vec3 flippedAxis = vec3(rotation) * signs * handedness;
    return {flippedAxis + 0.0F, rotation.w};  // Adding 0 turns -0 into 0.
}

vec4 rotationFromDegrees(vec3 degrees) {
    constexpr double degreesInTwoTurns = 720;  // A quaternion holds half of the angle.

    vec4 rotation = noRotation;
    for (int axis = 0; axis < 3; ++axis) {
        const SineCosine halfAngle = sineCosineOfTurns(double{degrees[axis]} / degreesInTwoTurns);
        vec4 aboutAxis(0, 0, 0, halfAngle.cosine);
        aboutAxis[axis] = halfAngle.sine;
        rotation = composeRotations(aboutAxis, rotation);
    }
    return rotation;
}

vec4 rotationFromAxes(const mat3& axes) {
    const glm::quat rotation = glm::quat_cast(axes);
    return {rotation.x, rotation.y, rotation.z, rotation.w};
}

mat3 matrixOf(vec4 rotation) {
    const double x = rotation.x;
    const double y = rotation.y;
    const double z = rotation.z;
    const double w = rotation.w;
    const double squaredLength = x * x + y * y + z * z + w * w;
    const double scale = squaredLength > 0 ? 2 / squaredLength : 0;

    const vec3 xAxis = snapMatrixColumn(1 - scale * (y * y + z * z), scale * (x * y + z * w), scale * (x * z - y * w));
    const vec3 yAxis = snapMatrixColumn(scale * (x * y - z * w), 1 - scale * (x * x + z * z), scale * (y * z + x * w));
    const vec3 zAxis = snapMatrixColumn(scale * (x * z + y * w), scale * (y * z - x * w), 1 - scale * (x * x + y * y));
    return {xAxis, yAxis, zAxis};
}

mat3 Affine::forNormals() const {
    const mat3 cofactors(glm::cross(linear[1], linear[2]), glm::cross(linear[2], linear[0]),
                         glm::cross(linear[0], linear[1]));
    return mirrors() ? -cofactors : cofactors;
}

Affine Pose::affine() const {
    const mat3 axes = matrixOf(rotation);
    const mat3 scaledAxes(axes[0] * scale.x, axes[1] * scale.y, axes[2] * scale.z);
    return {scaledAxes, translation};
}

}  // namespace kiln
