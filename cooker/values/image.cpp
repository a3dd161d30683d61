#include "values/image.h"

namespace kiln {
namespace {

struct Neighbours {
    std::size_t before;
    std::size_t after;
    float weight;
};

Neighbours around(float coordinate, std::size_t pixels) {
    const float within = std::isfinite(coordinate) ? coordinate - std::floor(coordinate) : 0;
    const float place = within * static_cast<float>(pixels) + 0.5F;
    const auto after = static_cast<std::size_t>(place);
    return {(after + pixels - 1) % pixels, after % pixels, place - static_cast<float>(after)};
}

}  // namespace

float Image::sample(vec2 uv, std::size_t channel) const {
    const auto values = color.floats(channel);
    const Neighbours x = around(uv.x, width);
    const Neighbours y = around(uv.y, height);
    const auto inRow = [&](std::size_t row) {
        const float left = values[row * width + x.before];
        return left + (values[row * width + x.after] - left) * x.weight;
    };
    return inRow(y.before) + (inRow(y.after) - inRow(y.before)) * y.weight;
}

}  // namespace kiln
