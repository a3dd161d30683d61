#include "image/data_image.h"

#include <png.h>
#include <tinyexr.h>

#include <cstdlib>
#include <memory>
#include <vector>

#include "common/format_error.h"

namespace kiln::formats {

std::string encodeGreyPng(std::size_t width, std::span<const std::uint16_t> samples) {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = static_cast<png_uint_32>(width);
    image.height = static_cast<png_uint_32>(samples.size() / width);
    image.format = PNG_FORMAT_LINEAR_Y;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string file(size, '\0');
    if (png_image_write_to_memory(&image, file.data(), &size, 0, samples.data(), 0, nullptr) == 0) {
        throw FormatError(std::string("the image cannot be written as PNG: ") +
                          static_cast<const char*>(image.message));
    }
    file.resize(size);
    return file;
}

std::string encodeExr(std::size_t width, std::size_t channels, std::span<const float> values, bool asHalves) {
    // A file has its channels apart, in the order of their names.
    std::vector<std::vector<float>> planes(channels, std::vector<float>(values.size() / channels));
    for (std::size_t at = 0; at < values.size(); ++at) {
        planes[channels - 1 - at % channels][at / channels] = values[at];
    }
    std::vector<unsigned char*> starts;
    std::vector<EXRChannelInfo> names(channels);
    for (std::size_t channel = 0; channel < channels; ++channel) {
        starts.push_back(reinterpret_cast<unsigned char*>(planes[channel].data()));
        names[channel].name[0] = std::string_view(channels == 1 ? "Y" : "RGBA")[channels - 1 - channel];
    }
    std::vector given(channels, TINYEXR_PIXELTYPE_FLOAT);
    std::vector stored(channels, asHalves ? TINYEXR_PIXELTYPE_HALF : TINYEXR_PIXELTYPE_FLOAT);
    EXRImage image;
    InitEXRImage(&image);
    image.images = starts.data();
    image.width = static_cast<int>(width);
    image.height = static_cast<int>(planes[0].size() / width);
    EXRHeader header;
    InitEXRHeader(&header);
    header.num_channels = image.num_channels = static_cast<int>(channels);
    header.channels = names.data();
    header.pixel_types = given.data();
    header.requested_pixel_types = stored.data();
    header.compression_type = TINYEXR_COMPRESSIONTYPE_ZIP;
    unsigned char* file = nullptr;
    const std::size_t size = SaveEXRImageToMemory(&image, &header, &file, nullptr);
    const std::unique_ptr<unsigned char, decltype(&std::free)> owned(file, std::free);
    return size > 0 ? std::string(reinterpret_cast<const char*>(file), size)
                    : throw FormatError("the image cannot be written as EXR");
}

}  // namespace kiln::formats
