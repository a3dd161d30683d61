// A pinhole camera, and how it is placed to frame a subject.
#pragma once

#include <span>

#include "preview/settings.h"

namespace kiln::preview {

/// The direction toward something that stands at a yaw and a pitch, in degrees.
vec3 directionFrom(float yaw, float pitch);

/// Turns a point about the vertical through `pivot`.
vec3 turnedAbout(vec3 point, vec3 pivot, float degrees);

Box boxAroundPoints(std::span<const vec3> points);

struct Camera {
    vec3 eye{0};
    vec3 right{1, 0, 0};
    vec3 up{0, 1, 0};
    vec3 forward{0, 0, -1};
    int width = 1;
    int height = 1;
    float focal = 1;  ///< The focal length, in pixels.

    vec2 centrePixel() const { return vec2(width, height) / 2.0F; }

    /// The direction through a place in the picture. It is scaled so that distances along it are depths.
    vec3 ray(vec2 pixel) const {
        const vec2 offset = (pixel - centrePixel()) / focal;
        return forward + right * offset.x - up * offset.y;
    }

    float depthOf(vec3 point) const { return glm::dot(point - eye, forward); }

    /// The place of a point in the picture. The point must be in front of the camera.
    vec2 project(vec3 point) const {
        const vec2 offset(glm::dot(point - eye, right), -glm::dot(point - eye, up));
        return centrePixel() + offset * (focal / depthOf(point));
    }

    /// The same camera, turned about the vertical through `pivot`.
    Camera orbited(vec3 pivot, float degrees) const;
};

/// Puts a camera where the settings say, or else as near as it can be while it still sees all the points.
Camera frameCamera(const Settings& settings, std::span<const vec3> points, int width, int height);

}  // namespace kiln::preview
