#pragma once

#include <memory>
#include <span>
#include <vector>

#include "math/geometry.h"

namespace kiln::preview {

/// An image with its smaller versions, so that it does not shimmer from afar.
class Texture {
public:
    Texture(std::span<const std::byte> file, bool isData);

    /// `footprint` is the width of a pixel of the picture, in UV units.
    vec4 sample(vec2 uv, float footprint) const;
    vec2 size() const { return {levels_[0].width, levels_[0].height}; }

private:
    struct Level {
        int width;
        int height;
        std::vector<vec4> pixels;

        vec4 sample(vec2 uv) const;
    };

    std::vector<Level> levels_;
};

using TexturePtr = std::shared_ptr<const Texture>;

}  // namespace kiln::preview
