// Images that hold numbers, row by row from the top left. These throw FormatError.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace kiln::formats {

std::string encodeGreyPng(std::size_t width, std::span<const std::uint16_t> samples);
/// One channel, Y, or four, RGBA.
std::string encodeExr(std::size_t width, std::size_t channels, std::span<const float> values, bool asHalves);

}  // namespace kiln::formats
