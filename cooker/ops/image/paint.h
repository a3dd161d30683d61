// Making images from code, from heights and from other images.
#pragma once

#include "expr/code.h"

namespace kiln {

/// Runs code on each pixel, which has its centre as `uv` and starts with a white `color`.
Image paint(std::size_t width, std::size_t height, const Code& code, bool isData);

/// A tangent-space normal map, green up, from heights in the red channel. `depth` is what a height of 1 measures, as a
/// share of the image's width. It tiles if the heights do.
Image normalMapOf(const Image& heights, float depth);

struct AtlasRegion {
    vec2 low;
    vec2 high;
};

/// The UVs that one cell's image fills in an atlas. `padding` is a share of the cell on each side.
AtlasRegion atlasRegion(std::size_t columns, std::size_t rows, std::size_t cell, float padding);

/// Lays images out row by row in cells as large as the largest. Each one's edge runs on into its padding, so that
/// filtering does not bleed.
Image atlasOf(std::span<const ImagePtr> images, std::size_t columns, float padding);

}  // namespace kiln
