#include "ops/terrain/shape.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "math/parallel.h"
#include "ops/path/junctions.h"
#include "values/spatial_index.h"

namespace kiln {
namespace {

/// A running mean over `reach` samples to each side. The line's ends repeat.
void boxBlurLine(const std::vector<double>& line, double reach, std::vector<double>& out) {
    const auto count = static_cast<std::ptrdiff_t>(line.size());
    const auto sampleAt = [&](std::ptrdiff_t index) {
        return line[static_cast<std::size_t>(std::clamp<std::ptrdiff_t>(index, 0, count - 1))];
    };

    // The window holds the whole samples, and the next one on each side counts by the fraction that is left.
    const auto wholeReach = static_cast<std::ptrdiff_t>(reach);
    const double fraction = reach - static_cast<double>(wholeReach);
    const double totalWeight = 2 * reach + 1;

    double window = 0;
    for (std::ptrdiff_t index = -wholeReach; index <= wholeReach; ++index) {
        window += sampleAt(index);
    }
    for (std::ptrdiff_t index = 0; index < count; ++index) {
        const double before = sampleAt(index - wholeReach - 1);
        const double after = sampleAt(index + wholeReach + 1);
        out[static_cast<std::size_t>(index)] = (window + fraction * (before + after)) / totalWeight;
        window += after - sampleAt(index - wholeReach);
    }
}

/// How the rows, or the columns, of a layer lie in memory.
struct LayerLines {
    std::size_t count;
    std::size_t length;
    std::size_t lineStride;
    std::size_t sampleStride;
};

/// Three box blurs in a row come close to a Gaussian.
constexpr int boxBlurPasses = 3;

void blurLayerLines(float* values, const LayerLines& lines, double reachInSamples) {
    constexpr std::size_t linesPerTask = 32;
    const double reach = std::min(reachInSamples, static_cast<double>(lines.length));
    parallelRanges(lines.count, linesPerTask, [&](std::size_t first, std::size_t last) {
        std::vector<double> line(lines.length);
        std::vector<double> nextLine(lines.length);
        for (std::size_t lineNumber = first; lineNumber < last; ++lineNumber) {
            float* samples = values + lineNumber * lines.lineStride;
            for (std::size_t index = 0; index < lines.length; ++index) {
                line[index] = samples[index * lines.sampleStride];
            }
            for (int pass = 0; pass < boxBlurPasses; ++pass) {
                boxBlurLine(line, reach, nextLine);
                line.swap(nextLine);
            }
            for (std::size_t index = 0; index < lines.length; ++index) {
                samples[index * lines.sampleStride] = static_cast<float>(line[index]);
            }
        }
    });
}

/// How far from a path the ground changes.
float earthworkReach(const Earthwork& work) { return work.width / 2 + work.bank; }

/// The weight is 1 on the bed, and falls smoothly to 0 across the bank.
float earthworkWeight(const Earthwork& work, float distance) {
    const float halfWidth = work.width / 2;
    const float reach = earthworkReach(work);
    if (distance <= halfWidth) {
        return 1;
    }
    if (distance >= reach) {
        return 0;
    }
    return 1 - glm::smoothstep(halfWidth, reach, distance);
}

/// The height that the ground would take at full weight.
float earthworkHeight(const Earthwork& work, float distance, float pathHeight, float groundHeight) {
    if (!work.onlyCuts) {
        return pathHeight - work.depth;
    }

    // A carved bed is a parabola, which is deepest under the path.
    const float halfWidth = work.width / 2;
    const float across = distance < halfWidth ? distance / halfWidth : 1;
    const float bed = pathHeight - work.depth * (1 - across * across);
    return std::min(bed, groundHeight);
}

/// The height of the ground beside the bed, where banks have a slope of their own.
float heightOnSlopedBank(const Earthwork& work, float distance, float bedHeight, float groundHeight) {
    const float halfWidth = work.width / 2;
    const float rise = work.bankSlope.value_or(0) * (distance - halfWidth);
    const float banked = std::clamp(groundHeight, bedHeight - rise, bedHeight + rise);
    // A bank that has not met the ground by the end of its room fades into it.
    constexpr float fadingShare = 0.3F;
    const float reach = earthworkReach(work);
    return glm::mix(banked, groundHeight, glm::smoothstep(reach - fadingShare * work.bank, reach, distance));
}

Terrain withEarthworkMask(Terrain terrain, const Earthwork& work) {
    if (!work.mask.empty()) {
        terrain.layers.columns[work.mask] = terrain.layers.at("near_path");
    }
    return terrain;
}

}  // namespace

Column blurred(const Terrain& terrain, const Column& layer, double radius) {
    const double reachPerPass = radius / terrain.cell / boxBlurPasses;
    const LayerLines rows{
        .count = terrain.rows,
        .length = terrain.columns,
        .lineStride = terrain.columns,
        .sampleStride = 1,
    };
    const LayerLines columns{
        .count = terrain.columns,
        .length = terrain.rows,
        .lineStride = 1,
        .sampleStride = terrain.columns,
    };

    Column result = layer;
    for (std::size_t component = 0; component < result.width(); ++component) {
        float* values = result.editFloats(component);
        blurLayerLines(values, rows, reachPerPass);
        blurLayerLines(values, columns, reachPerPass);
    }
    return result;
}

Terrain terraced(Terrain terrain, float step, float sharpness) {
    // Each step's climb is squeezed into a riser, which takes this share of the heights around the step's middle.
    const float riserShare = std::max(1 - sharpness, 1e-6F);
    float* heights = terrain.layers.columns.at("height").editFloats();
    parallelFor(terrain.layers.size, [=](std::size_t sample) {
        const float inSteps = heights[sample] / step;
        const float stepBelow = std::floor(inSteps);
        const float fromMiddle = inSteps - stepBelow - 0.5F;
        const float climbed = std::clamp(fromMiddle / riserShare + 0.5F, 0.0F, 1.0F);
        heights[sample] = (stepBelow + climbed) * step;
    });
    return terrain;
}

Terrain workedAlong(Terrain terrain, const Paths& paths, const Earthwork& work) {
    // Distances are measured on the map, so the search sees the paths with all their heights at 0.
    const Paths flatPaths = pathsOnMap(paths);
    const SpatialIndex index(flatPaths);
    const Box pathBounds = boundsOf(flatPaths.points.at("position"));
    const Column& pathPositions = paths.points.at("position");

    auto& layers = terrain.layers.columns;
    layers["near_path"] = Column{.type = Type::Float, .components = {Words(terrain.layers.size, 0)}};
    float* weights = layers.at("near_path").editFloats();
    float* heights = layers.at("height").editFloats();
    if (index.empty()) {
        return withEarthworkMask(std::move(terrain), work);
    }

    const float reachWithMargin = earthworkReach(work) + static_cast<float>(terrain.cell);
    const auto workSample = [&](std::size_t sample) {
        const vec2 onMap = terrain.placeOf(sample);
        const vec3 place(onMap.x, 0, onMap.y);
        const vec3 nearestInBounds = glm::clamp(place, pathBounds.min, pathBounds.max);
        if (glm::distance(place, nearestInBounds) > earthworkReach(work)) {
            return;
        }

        // Beyond the banks the mix below changes only a height of -0, whose sign then follows the nearest path's.
        const bool isNegativeZero = heights[sample] == 0 && std::signbit(heights[sample]);
        const float searched = isNegativeZero ? std::numeric_limits<float>::infinity() : reachWithMargin;
        const std::optional<std::uint32_t> segment = index.nearestElementWithin(place, searched);
        if (!segment) {
            return;
        }

        const Blend nearest = index.nearestOn(*segment, place);
        const float distance = glm::distance(place, index.positionOf(nearest));
        const auto pathHeight = std::bit_cast<float>(nearest.of(pathPositions, 1));
        const float target = earthworkHeight(work, distance, pathHeight, heights[sample]);
        weights[sample] = earthworkWeight(work, distance);
        if (work.bankSlope && weights[sample] > 0 && distance > work.width / 2) {
            heights[sample] = heightOnSlopedBank(work, distance, target, heights[sample]);
        } else {
            heights[sample] = glm::mix(heights[sample], target, weights[sample]);
        }
    };
    constexpr std::size_t samplesPerTask = 2048;
    parallelFor(terrain.layers.size, workSample, samplesPerTask);
    return withEarthworkMask(std::move(terrain), work);
}

}  // namespace kiln
