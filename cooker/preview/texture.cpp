#include "preview/texture.h"

#include "ops/image/codec.h"

namespace kiln::preview {

Texture::Texture(std::span<const std::byte> file, bool isData) {
    const Image image = decodeImage(file, isData);
    levels_.push_back(
        {static_cast<int>(image.width), static_cast<int>(image.height), std::vector<vec4>(image.color.size())});
    for (std::size_t at = 0; at < image.color.size(); ++at) {
        levels_[0].pixels[at] = view<4>(image.color)[at];
    }
    while (levels_.back().pixels.size() > 1) {
        Level half{std::max(levels_.back().width / 2, 1), std::max(levels_.back().height / 2, 1), {}};
        for (int y = 0; y < half.height; ++y) {
            for (int x = 0; x < half.width; ++x) {
                half.pixels.push_back(levels_.back().sample((vec2(x, y) + 0.5F) / vec2(half.width, half.height)));
            }
        }
        levels_.push_back(std::move(half));
    }
}

vec4 Texture::Level::sample(vec2 uv) const {
    const vec2 place = glm::fract(uv) * vec2(width, height) + 0.5F;
    const auto x = static_cast<int>(place.x);
    const auto y = static_cast<int>(place.y);
    const auto at = [&](int column, int row) {
        const int index = (row + height) % height * width + (column + width) % width;
        return pixels[static_cast<std::size_t>(index)];
    };
    const vec2 weight = place - vec2(x, y);
    return glm::mix(glm::mix(at(x - 1, y - 1), at(x, y - 1), weight.x), glm::mix(at(x - 1, y), at(x, y), weight.x),
                    weight.y);
}

vec4 Texture::sample(vec2 uv, float footprint) const {
    uv = std::isfinite(uv.x + uv.y) ? uv : vec2(0);
    const float texels = footprint * std::sqrt(size().x * size().y);
    const float depth = texels > 1 ? std::min(std::log2(texels), static_cast<float>(levels_.size() - 1)) : 0;
    const auto finer = static_cast<std::size_t>(depth);
    const float weight = depth - static_cast<float>(finer);
    return weight > 0 ? glm::mix(levels_[finer].sample(uv), levels_[finer + 1].sample(uv), weight)
                      : levels_[finer].sample(uv);
}

}  // namespace kiln::preview
