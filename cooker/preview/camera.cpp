#include "preview/camera.h"

#include <algorithm>
#include <glm/trigonometric.hpp>

namespace kiln::preview {
namespace {

void lookAlong(Camera& camera, vec3 direction, float yaw) {
    camera.forward = normalizeOr(direction, {0, 0, -1});
    const bool vertical = std::abs(camera.forward.y) > 0.99999F;
    camera.right = vertical ? directionFrom(yaw + 90, 0) : glm::normalize(glm::cross(camera.forward, vec3(0, 1, 0)));
    camera.up = glm::cross(camera.right, camera.forward);
}

/// Slides the two side planes of the view, at this slope, in until each touches a point. Returns where they meet:
/// along `side` and along `forward`.
vec2 tightestApex(std::span<const vec3> points, vec3 centre, vec3 side, vec3 forward, float slope, bool centred) {
    float low = std::numeric_limits<float>::max();
    float high = -low;
    for (const vec3 point : points) {
        const float across = glm::dot(point - centre, side);
        const float ahead = glm::dot(point - centre, forward);
        low = std::min(low, across + slope * ahead);
        high = std::max(high, across - slope * ahead);
    }
    return centred ? vec2(0, std::min(low, -high) / slope) : vec2((low + high) / 2, (low - high) / (2 * slope));
}

}  // namespace

vec3 directionFrom(float yaw, float pitch) {
    const vec2 angles = glm::radians(vec2(yaw, pitch));
    return {std::sin(angles.x) * std::cos(angles.y), std::sin(angles.y), std::cos(angles.x) * std::cos(angles.y)};
}

vec3 turnedAbout(vec3 point, vec3 pivot, float degrees) {
    return pivot + matrixOf(rotationFromDegrees({0, degrees, 0})) * (point - pivot);
}

Camera Camera::orbited(vec3 pivot, float degrees) const {
    const auto turned = [&](vec3 axis) { return turnedAbout(axis, vec3(0), degrees); };
    return {turnedAbout(eye, pivot, degrees), turned(right), turned(up), turned(forward), width, height, focal};
}

Camera frameCamera(const Settings& settings, std::span<const vec3> points, int width, int height) {
    constexpr float filled = 0.86F;
    const float slope = std::tan(glm::radians(settings.fov) / 2);
    Camera camera{.width = width, .height = height, .focal = static_cast<float>(height) / 2 / slope};
    Box box;
    std::ranges::for_each(points, [&](vec3 point) { box.add(point); });
    const vec3 centre = settings.target.value_or(box.center());
    lookAlong(camera, settings.camera ? centre - *settings.camera : -directionFrom(settings.yaw, settings.pitch),
              settings.yaw);
    if (settings.camera) {
        camera.eye = *settings.camera;
        return camera;
    }
    const float aspect = static_cast<float>(width) / static_cast<float>(height);
    const vec2 across = tightestApex(points, centre, camera.right, camera.forward, slope * aspect * filled,
                                     settings.target.has_value());
    const vec2 upward =
        tightestApex(points, centre, camera.up, camera.forward, slope * filled, settings.target.has_value());
    const float distance = -std::min(across.y, upward.y);
    camera.eye = centre + camera.right * across.x + camera.up * upward.x -
                 camera.forward * ((distance > 0 ? distance : 1) / settings.zoom);
    return camera;
}

}  // namespace kiln::preview
