#include "image/png_writer.h"

#include <png.h>

#include "common/format_error.h"

namespace kiln::formats {
namespace {

png_uint_32 libpngFormatOf(PngLayout layout) {
    switch (layout) {
        case PngLayout::Grey16: return PNG_FORMAT_LINEAR_Y;
        case PngLayout::Rgb8: return PNG_FORMAT_RGB;
        default: return PNG_FORMAT_RGBA;
    }
}

}  // namespace

std::string writePngFile(const PngSource& source) {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = static_cast<png_uint_32>(source.width);
    image.height = static_cast<png_uint_32>(source.height);
    image.format = libpngFormatOf(source.layout);
    if (source.quickly) {
        image.flags = PNG_IMAGE_FLAG_FAST;
    }

    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string file(size, '\0');
    const int succeeded = png_image_write_to_memory(&image, file.data(), &size, /*convert_to_8_bit=*/0, source.pixels,
                                                    /*row_stride=*/0, /*colormap=*/nullptr);
    if (succeeded == 0) {
        const std::string reason = image.message;
        throw FormatError("the image cannot be written as PNG: " + reason);
    }
    file.resize(size);
    return file;
}

}  // namespace kiln::formats
