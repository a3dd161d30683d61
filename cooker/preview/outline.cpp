#include "preview/outline.h"

#include <algorithm>

namespace kiln::preview {
namespace {

/// Returns nothing if the layer moves or has too many vertices.
std::vector<vec3> verticesOfStill(const Layer& layer) {
    constexpr std::size_t mostVertices = 400'000;
    if (layer.output->animated) {
        return {};
    }
    Scene still;
    drawLayer(layer, /*time=*/0, /*level=*/0, still);

    std::vector<vec3> vertices;
    for (const PlacedMesh& placed : still.meshes) {
        const runtime::Table& table = placed.mesh->vertices;
        if (vertices.size() + table.rows > mostVertices) {
            return {};
        }
        const auto positions = table.floats("position");
        for (std::size_t row = 0; row < table.rows; ++row) {
            vertices.push_back(placed.transform.point(rowOf<3>(positions, row, {})));
        }
    }
    return vertices;
}

/// How much room the picture leaves around a point.
float outlineRadiusOfPoint(runtime::Draw draw, std::span<const float> sizes, std::size_t row) {
    constexpr float radiusOfLight = 1;
    constexpr float defaultRadius = 0.025F;
    if (draw == runtime::Draw::Light) {
        return radiusOfLight;
    }
    return sizes.empty() ? defaultRadius : sizes[row] / 2;
}

/// Outlines one in every `stride` points.
void addOutlineOfPoints(const Layer& layer, const runtime::Table& points, std::size_t stride,
                        std::vector<vec3>& outline) {
    // These four corners of a box make a tetrahedron that touches all of its sides.
    constexpr std::array<int, 4> alternateCorners{0, 3, 5, 6};
    const runtime::Draw draw = layer.output->draw;
    const auto positions = points.floats("position");
    const auto sizes = points.floats("size");
    const auto tails = points.floats("tail");
    const auto velocities = points.floats("velocity");

    for (std::size_t row = 0; row < points.rows; row += stride) {
        const vec3 position = rowOf<3>(positions, row, vec3(0)) + layer.offset;
        const float radius = outlineRadiusOfPoint(draw, sizes, row);
        const Box around{position - radius, position + radius};
        for (const int corner : alternateCorners) {
            outline.push_back(around.corner(corner));
        }

        vec3 tail = position;
        if (draw == runtime::Draw::Streak) {
            tail += streakTail(tails, velocities, row);
        }
        outline.push_back(tail);
    }
}

/// Outlines some of the points, in some of the frames.
std::vector<vec3> sampledOutlineOfPoints(const Layer& layer) {
    constexpr std::size_t mostFrames = 48;
    constexpr std::size_t mostPoints = 20'000;
    const std::size_t frames = layer.output->frames;
    const std::size_t sampleCount = std::min(frames, mostFrames);
    const std::size_t gapCount = std::max<std::size_t>(sampleCount - 1, 1);

    std::vector<vec3> outline;
    for (std::size_t sample = 0; sample < sampleCount; ++sample) {
        const runtime::FramePtr frame = layer.frame(sample * (frames - 1) / gapCount, /*level=*/0);
        const std::size_t stride = frame->points.rows * sampleCount / mostPoints + 1;
        addOutlineOfPoints(layer, frame->points, stride, outline);
    }
    return outline;
}

}  // namespace

std::vector<vec3> outlineOf(const Layer& layer) {
    const std::optional<runtime::Bounds>& bounds = layer.output->bounds;
    if (!bounds) {
        return {};
    }

    const bool isPoints = layer.output->kind == runtime::OutputKind::Points;
    std::vector<vec3> outline = isPoints ? sampledOutlineOfPoints(layer) : verticesOfStill(layer);
    if (outline.empty()) {
        const Box box{toVector(bounds->min) + layer.offset, toVector(bounds->max) + layer.offset};
        for (int corner = 0; corner < 8; ++corner) {
            outline.push_back(box.corner(corner));
        }
    }
    return outline;
}

}  // namespace kiln::preview
