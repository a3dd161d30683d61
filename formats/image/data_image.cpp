#include "image/data_image.h"

#include <tinyexr.h>

#include <cstdlib>
#include <memory>
#include <string_view>
#include <vector>

#include "common/format_error.h"
#include "image/png_writer.h"

namespace kiln::formats {
namespace {

std::vector<float> extractChannel(std::span<const float> values, std::size_t channels, std::size_t channel) {
    std::vector<float> plane(values.size() / channels);
    for (std::size_t pixel = 0; pixel < plane.size(); ++pixel) {
        plane[pixel] = values[pixel * channels + channel];
    }
    return plane;
}

std::string saveExrImage(const EXRImage& image, const EXRHeader& header) {
    unsigned char* file = nullptr;
    const std::size_t size = SaveEXRImageToMemory(&image, &header, &file, /*err=*/nullptr);
    const std::unique_ptr<unsigned char, decltype(&std::free)> fileOwner(file, std::free);
    if (size == 0) {
        throw FormatError("the image cannot be written as EXR");
    }
    return {reinterpret_cast<const char*>(file), size};
}

}  // namespace

std::string encodeGreyPng(std::size_t width, std::span<const std::uint16_t> samples) {
    const std::size_t height = samples.size() / width;
    return writePngFile({.width = width, .height = height, .layout = PngLayout::Grey16, .pixels = samples.data()});
}

std::string encodeExr(std::size_t width, std::size_t channels, std::span<const float> values, bool asHalves) {
    // An EXR file has a plane for each channel, in the alphabetical order of their names, which is RGBA backward.
    const std::string_view channelNames = channels == 1 ? "Y" : "RGBA";
    std::vector<std::vector<float>> planes(channels);
    std::vector<unsigned char*> planeStarts(channels);
    std::vector<EXRChannelInfo> planeInfos(channels);
    for (std::size_t plane = 0; plane < channels; ++plane) {
        const std::size_t channel = channels - 1 - plane;
        planes[plane] = extractChannel(values, channels, channel);
        planeStarts[plane] = reinterpret_cast<unsigned char*>(planes[plane].data());
        planeInfos[plane].name[0] = channelNames[channel];
    }

    EXRImage image;
    InitEXRImage(&image);
    image.images = planeStarts.data();
    image.width = static_cast<int>(width);
    image.height = static_cast<int>(planes[0].size() / width);
    image.num_channels = static_cast<int>(channels);

    const int storedType = asHalves ? TINYEXR_PIXELTYPE_HALF : TINYEXR_PIXELTYPE_FLOAT;
    std::vector<int> givenTypes(channels, TINYEXR_PIXELTYPE_FLOAT);
    std::vector<int> storedTypes(channels, storedType);

    EXRHeader header;
    InitEXRHeader(&header);
    header.num_channels = image.num_channels;
    header.channels = planeInfos.data();
    header.pixel_types = givenTypes.data();
    header.requested_pixel_types = storedTypes.data();
    header.compression_type = TINYEXR_COMPRESSIONTYPE_ZIP;

    return saveExrImage(image, header);
}

std::string exrCodec() { return "tinyexr " KILN_TINYEXR_VERSION; }

}  // namespace kiln::formats
