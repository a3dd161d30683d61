#include "preview/cloud.h"

namespace kiln::preview {

Cloud::Stretch Cloud::stretchOf(vec3 origin, vec3 direction, float distance) const {
    // The stretch stays inside the centres of the outermost cells, so that every sample has neighbours to blend.
    const Box box = grid.box();
    const float inset = grid.cell * 0.51F;
    const vec3 nonZeroDirection = glm::mix(direction, vec3(1e-20F), glm::equal(direction, vec3(0)));
    const vec3 toLowSides = (box.min + inset - origin) / nonZeroDirection;
    const vec3 toHighSides = (box.max - inset - origin) / nonZeroDirection;

    const vec3 enter = glm::min(toLowSides, toHighSides);
    const vec3 leave = glm::max(toLowSides, toHighSides);
    return {.enter = std::max({enter.x, enter.y, enter.z, 0.0F}),
            .leave = std::min({leave.x, leave.y, leave.z, distance})};
}

float Cloud::transmission(vec3 origin, vec3 direction, float distance) const {
    constexpr float cellsPerStep = 1.5F;
    constexpr float opaqueDepth = 6;
    const Stretch stretch = stretchOf(origin, direction, distance);
    const float metresPerStep = cellsPerStep * grid.cell;
    const float stepLength = metresPerStep / glm::length(direction);

    float opticalDepth = 0;
    for (int step = 0; opticalDepth < opaqueDepth; ++step) {
        const float along = stretch.enter + (static_cast<float>(step) + 0.5F) * stepLength;
        const bool isInside = along < stretch.leave;
        if (!isInside) {
            break;
        }
        const ivec3 place = (origin + direction * along - grid.corner) / grid.cell;
        if (grid.holds(place)) {
            opticalDepth += extinction[grid.indexOf(place)] * metresPerStep;
        }
    }
    return std::exp(-opticalDepth);
}

}  // namespace kiln::preview
