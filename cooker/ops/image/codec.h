// Converting between linear images and the bytes of image files.
#pragma once

#include <array>

#include "values/image.h"

namespace kiln {

/// An 8-bit PNG. Colours become sRGB; data stays as it is. Both are clamped to [0, 1].
std::string encodeImage(const Image& image, bool asData);

/// A linear colour as such a PNG holds it.
std::array<std::uint8_t, 4> srgbBytes(vec4 color);

float linearFromSrgb(float encoded);

/// Reads a PNG or JPEG. Throws FormatError.
Image decodeImage(std::span<const std::byte> file, bool isData);

}  // namespace kiln
