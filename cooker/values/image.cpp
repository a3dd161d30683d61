#include "values/image.h"

namespace kiln {
namespace {

/// The two pixels whose centres lie on either side of a coordinate, along one axis.
struct AdjacentPixels {
    std::size_t before;
    std::size_t after;
    float afterWeight;
};

AdjacentPixels adjacentPixelsAt(float coordinate, std::size_t pixelCount) {
    const float wrapped = std::isfinite(coordinate) ? coordinate - std::floor(coordinate) : 0;

    // Adding half a pixel measures the position from the centre of the pixel before the first.
    const float position = wrapped * static_cast<float>(pixelCount) + 0.5F;
    const auto after = static_cast<std::size_t>(position);
    return {.before = (after + pixelCount - 1) % pixelCount,
            .after = after % pixelCount,
            .afterWeight = position - static_cast<float>(after)};
}

float blendAdjacentPixels(const float* row, const AdjacentPixels& pixels) {
    const float left = row[pixels.before];
    const float right = row[pixels.after];
    return left + (right - left) * pixels.afterWeight;
}

}  // namespace

float Image::sample(vec2 uv, std::size_t channel) const {
    const float* values = color.floats(channel).data();
    const AdjacentPixels x = adjacentPixelsAt(uv.x, width);
    const AdjacentPixels y = adjacentPixelsAt(uv.y, height);

    const float top = blendAdjacentPixels(values + y.before * width, x);
    const float bottom = blendAdjacentPixels(values + y.after * width, x);
    return top + (bottom - top) * y.afterWeight;
}

}  // namespace kiln
