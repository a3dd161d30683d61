#include "preview/lighting.h"

#include <numbers>

#include "preview/camera.h"

namespace kiln::preview {
namespace {

constexpr float pi = std::numbers::pi_v<float>;

float fifthPower(float x) { return x * x * x * x * x; }

/// glTF's model: Lambert, and GGX with Smith's shadowing and Schlick's Fresnel term. It includes the cosine.
vec3 reflected(const SurfacePoint& point, vec3 toEye, vec3 toLight) {
    const float lit = glm::dot(point.normal, toLight);
    if (lit <= 0) {
        return vec3(0);
    }
    const vec3 halfway = normalizeOr(toEye + toLight, point.normal);
    const float seen = std::max(glm::dot(point.normal, toEye), 0.01F);
    const float width = std::max(point.roughness * point.roughness, 0.02F);
    const float aligned = glm::dot(point.normal, halfway);
    const float spread = aligned * aligned * (width * width - 1) + 1;
    const float shadowing = 0.5F / glm::mix(2 * lit * seen, lit + seen, width);
    const vec3 fresnel =
        glm::mix(glm::mix(vec3(0.04F), point.color, point.metallic), vec3(1), fifthPower(1 - glm::dot(toEye, halfway)));
    return (point.color * (1 - point.metallic) * (1.0F - fresnel) +
            fresnel * (width * width / (spread * spread) * shadowing)) *
           (lit / pi);
}

/// Inverse square, brought to zero at the light's range as KHR_lights_punctual advises.
float falloff(const Light& light, float squaredDistance) {
    const float reach = light.range > 0 ? squaredDistance / (light.range * light.range) : 0;
    return std::max(1 - reach * reach, 0.0F) / std::max(squaredDistance, 1e-4F);
}

}  // namespace

Environment::Environment(const Settings& settings, bool night)
    : sunDirection(directionFrom(settings.sunYaw, settings.sunPitch)),
      sunLight(night ? vec3(0.13F, 0.18F, 0.3F) : vec3(3.5F, 3.1F, 2.55F)),
      zenith(night ? vec3(0.003F, 0.005F, 0.013F) : vec3(0.16F, 0.3F, 0.62F)),
      horizon(night ? vec3(0.012F, 0.016F, 0.03F) : vec3(0.58F, 0.66F, 0.76F)),
      bounce(settings.groundColor * (sunLight * (sunDirection.y / pi) + (zenith + horizon) / 2.0F)),
      fogDistance(settings.fog),
      groundColor(settings.groundColor) {}

vec3 Environment::sky(vec3 direction) const {
    const float rise = 1 - std::abs(direction.y);
    const vec3 far = direction.y > 0 ? zenith : horizon * 0.45F;
    return glm::mix(far, horizon, rise * rise * rise) +
           sunLight * (0.04F * fifthPower(fifthPower(std::max(glm::dot(direction, sunDirection), 0.0F))));
}

vec3 Environment::ambient(vec3 normal) const {
    return glm::mix(bounce, (zenith + horizon) / 2.0F, normal.y / 2 + 0.5F) * 0.9F;
}

vec3 rayStart(const SurfacePoint& point, float depth) {
    return point.position + point.facing * (point.lift + depth * 2e-5F + glm::length(point.position) * 2e-6F);
}

vec3 shade(const SurfacePoint& point, vec3 toEye, float depth, Visibility visibility, const Environment& environment,
           std::span<const Light> lights, const Surfaces& surfaces) {
    const float gloss = (1 - point.roughness) * (1 - point.roughness);
    const vec3 fresnel = glm::mix(glm::mix(vec3(0.04F), point.color, point.metallic), vec3(1),
                                  gloss * fifthPower(1 - glm::clamp(glm::dot(point.normal, toEye), 0.0F, 1.0F)));
    const vec3 mirror = glm::reflect(-toEye, point.normal);
    const vec3 mirrored =
        glm::mix(environment.ambient(mirror), mirror.y > 0 ? environment.sky(mirror) : environment.bounce, gloss);
    // Some light still comes back from whatever hides the sky.
    const float open = glm::mix(0.15F, 1.0F, visibility.sky * visibility.sky) * point.occlusion;
    vec3 light = (point.color * (1 - point.metallic) * environment.ambient(point.normal) + fresnel * mirrored) * open;
    light += reflected(point, toEye, environment.sunDirection) * environment.sunLight * visibility.sun;
    for (const Light& lamp : lights) {
        const vec3 offset = lamp.position - point.position;
        const float strength = falloff(lamp, glm::dot(offset, offset));
        const vec3 added = strength > 0
                               ? reflected(point, toEye, normalizeOr(offset, point.normal)) * lamp.intensity * strength
                               : vec3(0);
        const bool matters = added.r + added.g + added.b > 0.01F * (light.r + light.g + light.b);
        light += added * (matters ? surfaces.transmission(rayStart(point, depth), offset, 0.99F) : 1);
    }
    return light;
}

vec3 lightInAir(vec3 position, float radius, const Environment& environment, std::span<const Light> lights) {
    vec3 light = environment.ambient(vec3(0)) + environment.sunLight * 0.2F;
    for (const Light& lamp : lights) {
        const vec3 offset = lamp.position - position;
        light += lamp.intensity * (0.2F * falloff(lamp, glm::dot(offset, offset) + radius * radius));
    }
    return light;
}

}  // namespace kiln::preview
