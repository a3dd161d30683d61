#include "ops/terrain/shape.h"

#include <bit>

#include "math/parallel.h"
#include "values/spatial_index.h"

namespace kiln {
namespace {

/// A running mean over `reach` samples to each side, with a share of the next. Ends repeat.
void boxBlur(std::vector<double>& line, std::vector<double>& sums, double reach) {
    const auto count = static_cast<std::ptrdiff_t>(line.size());
    const auto whole = static_cast<std::ptrdiff_t>(reach);
    const double rest = reach - static_cast<double>(whole);
    const auto at = [&](std::ptrdiff_t index) {
        return line[static_cast<std::size_t>(std::clamp<std::ptrdiff_t>(index, 0, count - 1))];
    };
    double window = 0;
    for (std::ptrdiff_t index = -whole; index <= whole; ++index) {
        window += at(index);
    }
    for (std::ptrdiff_t index = 0; index < count; ++index) {
        sums[static_cast<std::size_t>(index)] =
            (window + rest * (at(index - whole - 1) + at(index + whole + 1))) / (2 * reach + 1);
        window += at(index + whole + 1) - at(index - whole);
    }
    line.swap(sums);
}

void blurLines(float* values, std::size_t lines, std::size_t lineStride, std::size_t length, std::size_t stride,
               double reach) {
    parallelRanges(lines, 32, [&](std::size_t first, std::size_t last) {
        std::vector<double> line(length);
        std::vector<double> sums(length);
        for (; first < last; ++first) {
            for (std::size_t at = 0; at < length; ++at) {
                line[at] = values[first * lineStride + at * stride];
            }
            for (int pass = 0; pass < 3; ++pass) {
                boxBlur(line, sums, std::min(reach, static_cast<double>(length)));
            }
            for (std::size_t at = 0; at < length; ++at) {
                values[first * lineStride + at * stride] = static_cast<float>(line[at]);
            }
        }
    });
}

}  // namespace

Column blurred(const Terrain& terrain, const Column& layer, double radius) {
    Column result = layer;
    for (std::size_t component = 0; component < result.width(); ++component) {
        float* values = result.editFloats(component);
        blurLines(values, terrain.rows, terrain.columns, terrain.columns, 1, radius / terrain.cell / 3);
        blurLines(values, terrain.columns, 1, terrain.rows, terrain.columns, radius / terrain.cell / 3);
    }
    return result;
}

Terrain terraced(Terrain terrain, float step, float sharpness) {
    const float riser = std::max(1 - sharpness, 1e-6F);
    parallelFor(terrain.layers.size,
                [=, heights = terrain.layers.columns.at("height").editFloats()](std::size_t sample) {
                    const float below = std::floor(heights[sample] / step);
                    heights[sample] =
                        (below + std::clamp((heights[sample] / step - below - 0.5F) / riser + 0.5F, 0.0F, 1.0F)) * step;
                });
    return terrain;
}

Terrain workedAlong(Terrain terrain, const Paths& paths, const Earthwork& work) {
    // Distances are measured on the map, so the search sees the paths flattened.
    Paths flat = paths;
    const Column& positions = paths.points.at("position");
    flat.points.columns.at("position").components[1] = Words(paths.points.size, 0);
    const SpatialIndex index(flat);
    const float half = work.width / 2;
    const float reach = half + work.bank;
    const Box around = boundsOf(flat.points.at("position"));
    float* nearness =
        (terrain.layers.columns["near_path"] = Column{Type::Float, {Words(terrain.layers.size, 0)}}).editFloats();
    float* heights = terrain.layers.columns.at("height").editFloats();
    parallelFor(
        index.empty() ? 0 : terrain.layers.size,
        [&](std::size_t sample) {
            const vec3 place(terrain.placeOf(sample).x, 0, terrain.placeOf(sample).y);
            if (glm::distance(place, glm::clamp(place, around.min, around.max)) > reach) {
                return;
            }
            const Blend nearest = index.nearestOn(index.nearestElement(place), place);
            const float distance = glm::distance(place, index.positionOf(nearest));
            const float weight = nearness[sample] = distance <= half    ? 1
                                                    : distance >= reach ? 0
                                                                        : 1 - glm::smoothstep(half, reach, distance);
            const float across = distance < half ? distance / half : 1;
            const float bed =
                std::bit_cast<float>(nearest.of(positions, 1)) - work.depth * (work.onlyCuts ? 1 - across * across : 1);
            heights[sample] = glm::mix(heights[sample], work.onlyCuts ? std::min(bed, heights[sample]) : bed, weight);
        },
        2048);
    return terrain;
}

}  // namespace kiln
