// Draws a wind field as a lattice of arrows.
#include "preview/drawers.h"

namespace kiln::preview {
namespace {

struct WindSample {
    vec3 position;
    vec3 wind;
};

/// Runs from blue for a calm, through green, to orange for the strongest wind.
vec4 windColor(float strength) {
    const vec3 blue(0.02F, 0.1F, 0.7F);
    const vec3 green(0.05F, 0.75F, 0.5F);
    const vec3 orange(1.6F, 0.3F, 0.02F);
    if (strength < 0.5F) {
        return {glm::mix(blue, green, strength * 2), 1};
    }
    return {glm::mix(green, orange, strength * 2 - 1), 1};
}

/// Leaves few enough arrows to see between them.
float arrowSpacingIn(vec3 size) {
    constexpr float mostArrows = 450;
    constexpr float mostArrowsAlongSide = 32;
    const float byVolume = std::cbrt(size.x * size.y * size.z / mostArrows);
    const float bySide = std::max({size.x, size.y, size.z}) / mostArrowsAlongSide;
    return std::max(byVolume, bySide);
}

std::vector<WindSample> sampleWindLattice(const Layer& layer, const runtime::Frame& frame, const Box& box,
                                          float spacing) {
    const vec3 size = box.size();
    const ivec3 counts = glm::max(ivec3(size / spacing + 0.5F), 1);
    std::vector<WindSample> samples;
    forEachPlace(ivec3(0), counts - 1, [&](ivec3 cell) {
        const vec3 place = box.min + size * (vec3(cell) + 0.5F) / vec3(counts);
        const vec3 wind = toVector(runtime::sampleField(*layer.output, frame, {place.x, place.y, place.z}));
        samples.push_back({.position = place + layer.offset, .wind = wind});
    });
    return samples;
}

/// `strength` is the wind's speed as a share of the fastest.
void addWindArrow(const WindSample& sample, float strength, float spacing, Scene& scene) {
    static const Material ink{{.color = {0, 0, 0, 1}, .emission = {1, 1, 1}, .blend = runtime::Blend::Alpha}};
    const float length = spacing * 0.9F * std::sqrt(strength);
    const vec3 arrow = glm::normalize(sample.wind) * length;

    // A knot's distance from the arrow's middle, and its radius, are shares of the arrow's length.
    const auto knotAt = [&](float distance, float radius) {
        return Knot{
            .position = sample.position + arrow * distance, .radius = radius * length, .color = windColor(strength)};
    };
    const Stroke shaft{
        .draw = runtime::Draw::Ribbon, .material = &ink, .head = knotAt(-0.5F, 0.03F), .tail = knotAt(0.2F, 0.04F)};
    const Stroke tip{
        .draw = runtime::Draw::Ribbon, .material = &ink, .head = knotAt(0.15F, 0.16F), .tail = knotAt(0.5F, 0)};
    scene.strokes.push_back(shaft);
    scene.strokes.push_back(tip);
}

}  // namespace

void drawField(const Layer& layer, double time, std::size_t level, Scene& scene) {
    constexpr float weakestShown = 0.02F;
    const runtime::FramePtr frame = layer.frameAt(time, level);
    const runtime::Bounds bounds = layer.output->lattice.value().box;
    const Box box{toVector(bounds.min), toVector(bounds.max)};
    const float spacing = arrowSpacingIn(box.size());
    const std::vector<WindSample> samples = sampleWindLattice(layer, *frame, box, spacing);

    float fastest = 0;
    for (const WindSample& sample : samples) {
        fastest = std::max(fastest, glm::length(sample.wind));
    }
    for (const WindSample& sample : samples) {
        const float strength = fastest > 0 ? glm::length(sample.wind) / fastest : 0;
        if (strength < weakestShown) {
            continue;
        }
        addWindArrow(sample, strength, spacing, scene);
    }
}

}  // namespace kiln::preview
