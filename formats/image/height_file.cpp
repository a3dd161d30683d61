#include "image/height_file.h"

#include <tinyexr.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string_view>

#include "common/format_error.h"
#include "image/image_file.h"

namespace kiln::formats {
namespace {

void expectWithinSampleLimit(double samples, std::size_t mostSamples) {
    if (samples > static_cast<double>(mostSamples)) {
        throw FormatError("it has too many samples for the memory limit (--max-memory)");
    }
}

HeightImage flatHeightImage(std::size_t width, std::size_t height) {
    return {.width = width, .height = height, .values = std::vector<float>(width * height)};
}

/// Scales the first channel of 16-bit pixels to the range from 0 to 1.
HeightImage heightsFrom16Bits(std::size_t width, std::size_t height, const std::uint16_t* pixels,
                              std::size_t channels) {
    constexpr float largestSample = UINT16_MAX;
    HeightImage image = flatHeightImage(width, height);
    for (std::size_t pixel = 0; pixel < image.values.size(); ++pixel) {
        image.values[pixel] = static_cast<float>(pixels[pixel * channels]) / largestSample;
    }
    return image;
}

HeightImage decodePngHeights(std::span<const std::byte> file, std::size_t mostSamples) {
    expectWithinSampleLimit(static_cast<double>(pixelCountOf(file)), mostSamples);
    const Pixels16 pixels = decodeImage(file);
    return heightsFrom16Bits(pixels.width, pixels.height, pixels.rgba.data(), /*channels=*/4);
}

HeightImage decodeRawHeights(std::span<const std::byte> file, std::size_t mostSamples) {
    const double sampleCount = static_cast<double>(file.size()) / sizeof(std::uint16_t);
    expectWithinSampleLimit(sampleCount, mostSamples);

    const auto side = static_cast<std::size_t>(std::sqrt(sampleCount));
    if (side * side * sizeof(std::uint16_t) != file.size()) {
        throw FormatError("its " + std::to_string(file.size()) +
                          " bytes are no square of 16-bit samples; is it truncated?");
    }
    return heightsFrom16Bits(side, side, reinterpret_cast<const std::uint16_t*>(file.data()), /*channels=*/1);
}

/// Throws unless a call to tinyexr succeeded. Frees the call's `message`, which may be null.
void expectExrSuccess(int status, const char* message) {
    const std::unique_ptr<const char, decltype(&FreeEXRErrorMessage)> messageOwner(message, FreeEXRErrorMessage);
    if (status != TINYEXR_SUCCESS) {
        const std::string reason = message != nullptr ? message : "no EXR header";
        const std::string firstLine = reason.substr(0, reason.find('\n'));
        throw FormatError("it is damaged, truncated or a kind of EXR that Kiln cannot read: " + firstLine);
    }
}

void parseExrHeader(std::span<const unsigned char> file, EXRHeader& header) {
    EXRVersion version{};
    const int versionStatus = ParseEXRVersionFromMemory(&version, file.data(), file.size());
    expectExrSuccess(versionStatus, /*message=*/nullptr);

    const char* message = nullptr;
    const int headerStatus = ParseEXRHeaderFromMemory(&header, &version, file.data(), file.size(), &message);
    expectExrSuccess(headerStatus, message);
}

double exrPixelCount(const EXRHeader& header) {
    const double width = 1.0 + header.data_window.max_x - header.data_window.min_x;
    const double height = 1.0 + header.data_window.max_y - header.data_window.min_y;
    return width * height;
}

std::size_t findExrHeightChannel(const EXRHeader& header) {
    const auto channelCount = static_cast<std::size_t>(header.num_channels);
    for (std::size_t index = 0; index < channelCount; ++index) {
        const EXRChannelInfo& channel = header.channels[index];
        const bool isFloat = channel.pixel_type != TINYEXR_PIXELTYPE_UINT;
        const bool isOnlyOrRed = channelCount == 1 || std::string_view(channel.name) == "R";
        if (isFloat && isOnlyOrRed) {
            return index;
        }
    }
    throw FormatError("it needs one channel of floats, or one that is named R");
}

/// Copies the part of a tile that lies within the image.
void copyExrTile(const EXRTile& tile, const EXRHeader& header, std::size_t channel, HeightImage& heights) {
    const auto tileWidth = static_cast<std::size_t>(header.tile_size_x);
    const auto tileHeight = static_cast<std::size_t>(header.tile_size_y);
    const std::size_t left = static_cast<std::size_t>(tile.offset_x) * tileWidth;
    const std::size_t top = static_cast<std::size_t>(tile.offset_y) * tileHeight;
    if (left >= heights.width || top >= heights.height) {
        return;
    }

    const std::size_t columns = std::min(tileWidth, heights.width - left);
    const std::size_t rows = std::min(tileHeight, heights.height - top);
    const auto* tileValues = reinterpret_cast<const float*>(tile.images[channel]);
    for (std::size_t row = 0; row < rows; ++row) {
        const std::size_t rowStart = (top + row) * heights.width + left;
        std::copy_n(tileValues + row * tileWidth, columns, &heights.values[rowStart]);
    }
}

HeightImage copyExrChannel(const EXRImage& image, const EXRHeader& header, std::size_t channel) {
    const auto width = static_cast<std::size_t>(image.width);
    const auto height = static_cast<std::size_t>(image.height);
    HeightImage heights = flatHeightImage(width, height);

    if (header.tiled == 0) {
        const auto* plane = reinterpret_cast<const float*>(image.images[channel]);
        std::copy_n(plane, heights.values.size(), heights.values.begin());
    } else {
        for (int tile = 0; tile < image.num_tiles; ++tile) {
            copyExrTile(image.tiles[tile], header, channel, heights);
        }
    }
    return heights;
}

HeightImage decodeExrHeights(std::span<const std::byte> file, std::size_t mostSamples) {
    const std::span<const unsigned char> bytes(reinterpret_cast<const unsigned char*>(file.data()), file.size());

    EXRHeader header;
    InitEXRHeader(&header);
    const std::unique_ptr<EXRHeader, decltype(&FreeEXRHeader)> headerOwner(&header, FreeEXRHeader);
    parseExrHeader(bytes, header);
    expectWithinSampleLimit(exrPixelCount(header), mostSamples);

    const std::size_t channel = findExrHeightChannel(header);
    header.requested_pixel_types[channel] = TINYEXR_PIXELTYPE_FLOAT;

    EXRImage image;
    InitEXRImage(&image);
    // When loading fails, tinyexr frees the image itself, but only as many planes as `num_channels` says.
    image.num_channels = header.num_channels;
    const char* message = nullptr;
    const int status = LoadEXRImageFromMemory(&image, &header, bytes.data(), bytes.size(), &message);
    expectExrSuccess(status, message);
    const std::unique_ptr<EXRImage, decltype(&FreeEXRImage)> imageOwner(&image, FreeEXRImage);

    return copyExrChannel(image, header, channel);
}

}  // namespace

HeightImage decodeHeights(std::span<const std::byte> file, const std::string& extension, std::size_t mostSamples) {
    if (extension == ".exr") {
        return decodeExrHeights(file, mostSamples);
    }
    if (extension == ".png") {
        return decodePngHeights(file, mostSamples);
    }
    return decodeRawHeights(file, mostSamples);
}

}  // namespace kiln::formats
