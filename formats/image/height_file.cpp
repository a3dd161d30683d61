#include "image/height_file.h"

#include <tinyexr.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "common/format_error.h"
#include "image/image_file.h"
#include "runtime/bytes.h"

namespace kiln::formats {
namespace {

void expectRoom(double samples, std::size_t mostSamples) {
    if (samples > static_cast<double>(mostSamples)) {
        throw FormatError("it has too many samples for the memory limit (--max-memory)");
    }
}

template <class Channel>
HeightImage firstChannel(std::size_t width, std::size_t height, const Channel* pixels, std::size_t channels,
                         float range) {
    HeightImage image{width, height, std::vector<float>(width * height)};
    for (std::size_t at = 0; at < image.values.size(); ++at) {
        image.values[at] = static_cast<float>(pixels[at * channels]) / range;
    }
    return image;
}

HeightImage decodeRaw(std::span<const std::byte> file) {
    const auto side = static_cast<std::size_t>(std::sqrt(static_cast<double>(file.size()) / 2));
    if (side * side * 2 != file.size()) {
        throw FormatError("its " + std::to_string(file.size()) +
                          " bytes are no square of 16-bit samples; is it truncated?");
    }
    return firstChannel(side, side, reinterpret_cast<const std::uint16_t*>(file.data()), 1, 65535);
}

std::size_t heightChannel(const EXRHeader& header) {
    const std::span channels(header.channels, static_cast<std::size_t>(header.num_channels));
    const auto found = std::ranges::find_if(channels, [&](const EXRChannelInfo& channel) {
        return channel.pixel_type != TINYEXR_PIXELTYPE_UINT &&
               (channels.size() == 1 || std::string_view(channel.name) == "R");
    });
    if (found == channels.end()) {
        throw FormatError("it needs one channel of floats, or one that is named R");
    }
    return static_cast<std::size_t>(found - channels.begin());
}

HeightImage planeOf(const EXRImage& image, const EXRHeader& header, std::size_t channel) {
    const auto width = static_cast<std::size_t>(image.width);
    const auto height = static_cast<std::size_t>(image.height);
    if (header.tiled == 0) {
        return firstChannel(width, height, reinterpret_cast<const float*>(image.images[channel]), 1, 1);
    }
    HeightImage plane{width, height, std::vector<float>(width * height)};
    const auto tileWidth = static_cast<std::size_t>(header.tile_size_x);
    const auto tileHeight = static_cast<std::size_t>(header.tile_size_y);
    for (const EXRTile& tile : std::span(image.tiles, static_cast<std::size_t>(image.num_tiles))) {
        const auto* values = reinterpret_cast<const float*>(tile.images[channel]);
        const std::size_t left = static_cast<std::size_t>(tile.offset_x) * tileWidth;
        const std::size_t top = static_cast<std::size_t>(tile.offset_y) * tileHeight;
        for (std::size_t row = 0; row < tileHeight && top + row < height && left < width; ++row) {
            std::copy_n(values + row * tileWidth, std::min(tileWidth, width - left),
                        &plane.values[(top + row) * width + left]);
        }
    }
    return plane;
}

HeightImage decodeExr(std::span<const std::byte> file, std::size_t mostSamples) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(file.data());
    const char* problem = nullptr;
    const auto expectSuccess = [&](int status) {
        const std::unique_ptr<const char, decltype(&FreeEXRErrorMessage)> message(problem, FreeEXRErrorMessage);
        problem = nullptr;
        if (status != TINYEXR_SUCCESS) {
            const std::string reason = message ? message.get() : "no EXR header";
            throw FormatError("it is damaged, truncated or a kind of EXR that Kiln cannot read: " +
                              reason.substr(0, reason.find('\n')));
        }
    };
    EXRVersion version{};
    EXRHeader header;
    EXRImage image;
    InitEXRHeader(&header);
    InitEXRImage(&image);
    const std::unique_ptr<EXRHeader, decltype(&FreeEXRHeader)> headerOwner(&header, FreeEXRHeader);
    expectSuccess(ParseEXRVersionFromMemory(&version, bytes, file.size()));
    expectSuccess(ParseEXRHeaderFromMemory(&header, &version, bytes, file.size(), &problem));
    const auto window = header.data_window;
    expectRoom((1.0 + window.max_x - window.min_x) * (1.0 + window.max_y - window.min_y), mostSamples);
    const std::size_t channel = heightChannel(header);
    header.requested_pixel_types[channel] = TINYEXR_PIXELTYPE_FLOAT;
    // Where it fails, tinyexr frees the image itself, but only as many planes as this says.
    image.num_channels = header.num_channels;
    expectSuccess(LoadEXRImageFromMemory(&image, &header, bytes, file.size(), &problem));
    const std::unique_ptr<EXRImage, decltype(&FreeEXRImage)> imageOwner(&image, FreeEXRImage);
    return planeOf(image, header, channel);
}

}  // namespace

HeightImage decodeHeights(std::span<const std::byte> file, const std::string& extension, std::size_t mostSamples) {
    if (extension == ".exr") {
        return decodeExr(file, mostSamples);
    }
    if (extension != ".png") {
        expectRoom(static_cast<double>(file.size()) / 2, mostSamples);
        return decodeRaw(file);
    }
    expectRoom(static_cast<double>(pixelCountOf(file)), mostSamples);
    const Pixels16 pixels = decodeImage(file);
    return firstChannel(pixels.width, pixels.height, pixels.rgba.data(), 4, 65535);
}

}  // namespace kiln::formats
