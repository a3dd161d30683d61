#include "preview/drawers.h"

namespace kiln::preview {
namespace {

/// From nothing below a quarter, through red and yellow, to white at 2.
vec3 fireAt(float temperature) {
    const float heat = std::clamp(temperature - 0.25F, 0.0F, 2.5F);
    return vec3(1, std::min(0.06F + 0.42F * heat, 0.9F), std::min(0.005F + 0.1F * heat * heat, 0.7F)) *
           (26 * heat * heat);
}

}  // namespace

std::pair<float, float> Cloud::stretchOf(vec3 origin, vec3 direction, float distance) const {
    const Box box = grid.box();
    const vec3 safe = glm::mix(direction, vec3(1e-20F), glm::equal(direction, vec3(0)));
    const vec3 toLow = (box.min + grid.cell * 0.51F - origin) / safe;
    const vec3 toHigh = (box.max - grid.cell * 0.51F - origin) / safe;
    const vec3 enter = glm::min(toLow, toHigh);
    const vec3 leave = glm::max(toLow, toHigh);
    return {std::max({enter.x, enter.y, enter.z, 0.0F}), std::min({leave.x, leave.y, leave.z, distance})};
}

float Cloud::transmission(vec3 origin, vec3 direction, float distance) const {
    const auto [enter, leave] = stretchOf(origin, direction, distance);
    const float stride = 1.5F * grid.cell;
    const float step = stride / glm::length(direction);
    float depth = 0;
    for (int steps = 0; enter + (static_cast<float>(steps) + 0.5F) * step < leave && depth < 6; ++steps) {
        const ivec3 place =
            (origin + direction * (enter + (static_cast<float>(steps) + 0.5F) * step) - grid.corner) / grid.cell;
        depth += grid.holds(place) ? thickness[grid.indexOf(place)] * stride : 0;
    }
    return std::exp(-depth);
}

void drawVolume(const Layer& layer, double time, std::size_t level, Scene& scene) {
    constexpr float thicknessOfOne = 12;
    const runtime::FramePtr frame = layer.frameAt(time, level);
    runtime::CellBox box;
    std::ranges::for_each(frame->bricks, [&](const runtime::Cell& brick) { box.add(brick); });
    if (box.empty()) {
        return;
    }
    const auto toPlace = [](const runtime::Cell& cell) { return ivec3(cell[0], cell[1], cell[2]); };
    const runtime::Cells& cells = layer.output->cells.value();
    const ivec3 first = toPlace(box.min) - 1;
    Cloud& cloud = scene.clouds.emplace_back();
    cloud.grid = {toVector(cells.corner) + vec3(first) * cells.edge + layer.offset, cells.edge,
                  CellGrid::checkedCounts(toPlace(box.max) - first + runtime::brickSide + 1, 48)};
    cloud.thickness.resize(cloud.grid.size());
    cloud.stuff.resize(cloud.grid.size());

    const runtime::Material& material = layer.materials.at(0).values;
    const runtime::Table& rows = frame->cells;
    const auto layerOf = [&](const char* name, std::size_t width) {
        return rows.floats(name).size() == rows.rows * width ? rows.floats(name) : std::span<const float>();
    };
    const auto distances = layerOf("distance", 1);
    const auto densities = layerOf("density", 1);
    const auto temperatures = layerOf("temperature", 1);
    const auto colors = layerOf("color", 4);
    const auto emissions = layerOf("emission", 3);
    const vec3 tint = material.standard ? vec3(1) : toVector(material.emission);
    vec3 moment(0);
    for (std::size_t row = 0; row < rows.rows; ++row) {
        const ivec3 place =
            toPlace(runtime::cellOfBrick(frame->bricks[row / runtime::brickCells], row % runtime::brickCells)) - first;
        const std::size_t index = cloud.grid.indexOf(place);
        const vec4 color = toVector(material.color) * rowOf<4>(colors, row, vec4(1));
        cloud.thickness[index] = !distances.empty()
                                     ? std::clamp(-distances[row] / cells.edge, 0.0F, 1.0F) * 3 / cells.edge
                                 : densities.empty() ? 0
                                                     : std::max(densities[row] * color.a, 0.0F) * thicknessOfOne;
        const vec3 glow =
            glm::max(rowOf<3>(emissions, row, temperatures.empty() ? vec3(0) : fireAt(temperatures[row]) * tint), 0.0F);
        cloud.stuff[index] = {color, glow};
        cloud.shine += glow;
        moment += cloud.grid.centreOf(place) * (glow.r + glow.g + glow.b);
    }
    if (const float total = cloud.shine.r + cloud.shine.g + cloud.shine.b; total > 0) {
        cloud.shineFrom = moment / total;
        cloud.shine *= cells.edge * cells.edge * cells.edge;
        scene.lights.push_back({cloud.shineFrom, cloud.shine, 0});
    }
}

}  // namespace kiln::preview
