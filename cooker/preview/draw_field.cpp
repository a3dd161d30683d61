#include "preview/drawers.h"

namespace kiln::preview {
namespace {

/// From blue for a calm to orange for the strongest wind.
vec4 colorOf(float share) {
    return {share < 0.5F ? glm::mix(vec3(0.02F, 0.1F, 0.7F), vec3(0.05F, 0.75F, 0.5F), share * 2)
                         : glm::mix(vec3(0.05F, 0.75F, 0.5F), vec3(1.6F, 0.3F, 0.02F), share * 2 - 1),
            1};
}

}  // namespace

void drawField(const Layer& layer, double time, std::size_t level, Scene& scene) {
    static const Material ink{{.color = {0, 0, 0, 1}, .emission = {1, 1, 1}, .blend = runtime::Blend::Alpha}};
    const runtime::FramePtr frame = layer.frameAt(time, level);
    const runtime::Bounds bounds = layer.output->lattice.value().box;
    const Box box{toVector(bounds.min), toVector(bounds.max)};
    // Few enough arrows to see between them.
    const vec3 size = box.size();
    const float spacing = std::max(std::cbrt(size.x * size.y * size.z / 450), std::max({size.x, size.y, size.z}) / 32);
    const glm::ivec3 counts = glm::max(glm::ivec3(size / spacing + 0.5F), 1);
    std::vector<std::pair<vec3, vec3>> arrows;
    float fastest = 0;
    for (int index = 0; index < counts.x * counts.y * counts.z; ++index) {
        const vec3 cell(index % counts.x, index / counts.x % counts.y, index / counts.x / counts.y);
        const vec3 place = box.min + size * (cell + 0.5F) / vec3(counts);
        arrows.emplace_back(place + layer.offset,
                            toVector(runtime::sampleField(*layer.output, *frame, {place.x, place.y, place.z})));
        fastest = std::max(fastest, glm::length(arrows.back().second));
    }
    for (const auto& [place, wind] : arrows) {
        const float share = fastest > 0 ? glm::length(wind) / fastest : 0;
        if (share < 0.02F) {
            continue;
        }
        const float length = spacing * 0.9F * std::sqrt(share);
        const vec3 along = glm::normalize(wind) * length;
        const auto knot = [&, &middle = place](float at, float radius) {
            return Knot{middle + along * at, radius * length, colorOf(share)};
        };
        scene.strokes.push_back({runtime::Draw::Ribbon, &ink, knot(-0.5F, 0.03F), knot(0.2F, 0.04F)});
        scene.strokes.push_back({runtime::Draw::Ribbon, &ink, knot(0.15F, 0.16F), knot(0.5F, 0)});
    }
}

}  // namespace kiln::preview
