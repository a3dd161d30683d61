// Draws a volume as a cloud, with a lamp for its glow.
#include "preview/drawers.h"

namespace kiln::preview {
namespace {

/// Runs from nothing below a temperature of 0.25, through red and yellow, to white at 2.
vec3 fireGlowAt(float temperature) {
    const float heat = std::clamp(temperature - 0.25F, 0.0F, 2.5F);
    const float green = std::min(0.06F + 0.42F * heat, 0.9F);
    const float blue = std::min(0.005F + 0.1F * heat * heat, 0.7F);
    const float brightness = 26 * heat * heat;
    return vec3(1, green, blue) * brightness;
}

ivec3 placeOfCell(const runtime::Cell& cell) { return {cell[0], cell[1], cell[2]}; }

/// Works out how each cell looks, from whichever layers a volume has.
class VolumeCellReader {
public:
    VolumeCellReader(const runtime::Table& cells, const runtime::Material& material, float cellEdge)
        : cellEdge_(cellEdge),
          materialColor_(toVector(material.color)),
          fireTint_(material.standard ? vec3(1) : toVector(material.emission)),
          distances_(layerOf(cells, "distance", 1)),
          densities_(layerOf(cells, "density", 1)),
          temperatures_(layerOf(cells, "temperature", 1)),
          colors_(layerOf(cells, "color", 4)),
          emissions_(layerOf(cells, "emission", 3)) {}

    vec4 color(std::size_t row) const { return materialColor_ * rowOf<4>(colors_, row, vec4(1)); }

    float extinction(std::size_t row) const {
        constexpr float opticalDepthOfSolidCell = 3;
        constexpr float extinctionPerDensity = 12;
        if (!distances_.empty()) {
            const float solidShare = std::clamp(-distances_[row] / cellEdge_, 0.0F, 1.0F);
            return solidShare * opticalDepthOfSolidCell / cellEdge_;
        }
        if (!densities_.empty()) {
            return std::max(densities_[row] * color(row).a, 0.0F) * extinctionPerDensity;
        }
        return 0;
    }

    /// An `emission` layer takes the place of the fire that `temperature` would give.
    vec3 glow(std::size_t row) const {
        vec3 fire(0);
        if (!temperatures_.empty()) {
            fire = fireGlowAt(temperatures_[row]) * fireTint_;
        }
        return glm::max(rowOf<3>(emissions_, row, fire), 0.0F);
    }

private:
    /// A layer that has another width counts as missing.
    static std::span<const float> layerOf(const runtime::Table& cells, const char* name, std::size_t width) {
        const std::span<const float> values = cells.floats(name);
        if (values.size() != cells.rows * width) {
            return {};
        }
        return values;
    }

    float cellEdge_;
    vec4 materialColor_;
    vec3 fireTint_;
    std::span<const float> distances_;
    std::span<const float> densities_;
    std::span<const float> temperatures_;
    std::span<const float> colors_;
    std::span<const float> emissions_;
};

/// Makes a cloud without any smoke, which covers the cells from `firstCell` to `lastCell`.
Cloud emptyCloudOver(const Layer& layer, ivec3 firstCell, ivec3 lastCell) {
    constexpr double bytesPerCell = 48;
    const runtime::Cells& cells = layer.output->cells.value();
    Cloud cloud;
    cloud.grid = {.corner = toVector(cells.corner) + vec3(firstCell) * cells.edge + layer.offset,
                  .cell = cells.edge,
                  .counts = CellGrid::checkedCounts(lastCell - firstCell + 1, bytesPerCell)};
    cloud.extinction.resize(cloud.grid.size());
    cloud.appearance.resize(cloud.grid.size());
    return cloud;
}

}  // namespace

void drawVolume(const Layer& layer, double time, std::size_t level, Scene& scene) {
    const runtime::FramePtr frame = layer.frameAt(time, level);
    runtime::CellBox brickStarts;
    for (const runtime::Cell& brick : frame->bricks) {
        brickStarts.add(brick);
    }
    if (brickStarts.empty()) {
        return;
    }

    // The cloud has an empty cell on each side of the bricks.
    const ivec3 firstCell = placeOfCell(brickStarts.min) - 1;
    const ivec3 lastCell = placeOfCell(brickStarts.max) + runtime::brickSide;
    Cloud cloud = emptyCloudOver(layer, firstCell, lastCell);
    const float edge = cloud.grid.cell;

    const VolumeCellReader reader(frame->cells, layer.materials.at(0).values, edge);
    vec3 totalGlow(0);
    vec3 weightedCentres(0);
    for (std::size_t row = 0; row < frame->cells.rows; ++row) {
        const runtime::Cell& brick = frame->bricks[row / runtime::brickCells];
        const ivec3 place = placeOfCell(runtime::cellOfBrick(brick, row % runtime::brickCells)) - firstCell;
        const std::size_t index = cloud.grid.indexOf(place);
        const vec3 glow = reader.glow(row);
        cloud.extinction[index] = reader.extinction(row);
        cloud.appearance[index] = {.color = reader.color(row), .glow = glow};
        totalGlow += glow;
        weightedCentres += cloud.grid.centreOf(place) * channelSum(glow);
    }

    if (channelSum(totalGlow) > 0) {
        const float cellVolume = edge * edge * edge;
        cloud.glowCentre = weightedCentres / channelSum(totalGlow);
        scene.lights.push_back({.position = cloud.glowCentre, .intensity = totalGlow * cellVolume});
    }
    scene.clouds.push_back(std::move(cloud));
}

}  // namespace kiln::preview
