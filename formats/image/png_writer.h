// The call into libpng that colour images and data images share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace kiln::formats {

enum class PngLayout : std::uint8_t { Grey16, Rgb8, Rgba8 };

struct PngSource {
    std::size_t width = 0;
    std::size_t height = 0;
    PngLayout layout = PngLayout::Rgba8;
    const void* pixels = nullptr;  ///< The rows are tightly packed, and run from the top.
    bool quickly = false;          ///< Trades size for time.
};

/// Returns the file. Throws FormatError.
std::string writePngFile(const PngSource& source);

}  // namespace kiln::formats
