#include "preview/camera.h"

#include <algorithm>
#include <glm/trigonometric.hpp>

namespace kiln::preview {
namespace {

/// `yaw` decides which way is right when the camera looks straight up or down.
void aimCamera(Camera& camera, vec3 direction, float yaw) {
    camera.forward = normalizeOr(direction, {0, 0, -1});
    const bool isVertical = std::abs(camera.forward.y) > 0.99999F;
    if (isVertical) {
        camera.right = directionFrom(yaw + 90, 0);
    } else {
        camera.right = glm::normalize(glm::cross(camera.forward, vec3(0, 1, 0)));
    }
    camera.up = glm::cross(camera.right, camera.forward);
}

/// Where two opposite planes of the view meet, measured from the centre of the subject.
struct ViewApex {
    float sideways;
    float forward;
};

/// Slides two opposite planes of the view, which lean at `slope`, inward until each touches a point. If `staysCentred`,
/// they slide together and stop when the first one touches.
ViewApex tightestApex(std::span<const vec3> points, vec3 centre, vec3 side, vec3 forward, float slope,
                      bool staysCentred) {
    float low = std::numeric_limits<float>::max();
    float high = -low;
    for (const vec3 point : points) {
        const float across = glm::dot(point - centre, side);
        const float ahead = glm::dot(point - centre, forward);
        low = std::min(low, across + slope * ahead);
        high = std::max(high, across - slope * ahead);
    }
    if (staysCentred) {
        return {.sideways = 0, .forward = std::min(low, -high) / slope};
    }
    return {.sideways = (low + high) / 2, .forward = (low - high) / (2 * slope)};
}

}  // namespace

vec3 directionFrom(float yaw, float pitch) {
    const float yawRadians = glm::radians(yaw);
    const float pitchRadians = glm::radians(pitch);
    const float level = std::cos(pitchRadians);
    return {std::sin(yawRadians) * level, std::sin(pitchRadians), std::cos(yawRadians) * level};
}

vec3 turnedAbout(vec3 point, vec3 pivot, float degrees) {
    const mat3 turn = matrixOf(rotationFromDegrees({0, degrees, 0}));
    return pivot + turn * (point - pivot);
}

Box boxAroundPoints(std::span<const vec3> points) {
    Box box;
    for (const vec3 point : points) {
        box.add(point);
    }
    return box;
}

Camera Camera::orbited(vec3 pivot, float degrees) const {
    Camera turned = *this;
    turned.eye = turnedAbout(eye, pivot, degrees);
    turned.right = turnedAbout(right, vec3(0), degrees);
    turned.up = turnedAbout(up, vec3(0), degrees);
    turned.forward = turnedAbout(forward, vec3(0), degrees);
    return turned;
}

Camera frameCamera(const Settings& settings, std::span<const vec3> points, int width, int height) {
    constexpr float filledShare = 0.86F;
    const float slope = std::tan(glm::radians(settings.fov) / 2);
    Camera camera{.width = width, .height = height, .focal = static_cast<float>(height) / 2 / slope};
    const vec3 centre = settings.target.value_or(boxAroundPoints(points).center());
    if (settings.camera) {
        camera.eye = *settings.camera;
        aimCamera(camera, centre - camera.eye, settings.yaw);
        return camera;
    }
    aimCamera(camera, -directionFrom(settings.yaw, settings.pitch), settings.yaw);

    const float aspect = static_cast<float>(width) / static_cast<float>(height);
    const bool hasTarget = settings.target.has_value();
    const ViewApex horizontal =
        tightestApex(points, centre, camera.right, camera.forward, slope * aspect * filledShare, hasTarget);
    const ViewApex vertical = tightestApex(points, centre, camera.up, camera.forward, slope * filledShare, hasTarget);

    const float neededDistance = -std::min(horizontal.forward, vertical.forward);
    const float distance = neededDistance > 0 ? neededDistance : 1;
    const vec3 aimPoint = centre + camera.right * horizontal.sideways + camera.up * vertical.sideways;
    camera.eye = aimPoint - camera.forward * (distance / settings.zoom);
    return camera;
}

}  // namespace kiln::preview
