// Writes images that hold numbers, row by row from the top left. Both functions throw FormatError.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace kiln::formats {

std::string encodeGreyPng(std::size_t width, std::span<const std::uint16_t> samples);

/// `values` interleaves either one channel, which is named Y, or the four channels R, G, B and A.
std::string encodeExr(std::size_t width, std::size_t channels, std::span<const float> values, bool asHalves);

/// Names the library that reads and writes EXR files, for cache keys.
std::string exrCodec();

}  // namespace kiln::formats
