#include "image/image_file.h"

#include <png.h>
#include <stb_image.h>
#include <zlib.h>

#include <climits>
#include <memory>

#include "common/format_error.h"
#include "runtime/bytes.h"

namespace kiln::formats {
namespace {

const stbi_uc* dataOf(std::span<const std::byte> file) { return reinterpret_cast<const stbi_uc*>(file.data()); }

}  // namespace

std::size_t pixelCountOf(std::span<const std::byte> file) {
    const std::string_view text = runtime::textOf(file);
    const bool isPng = text.starts_with("\x89PNG");
    if ((!isPng && !text.starts_with("\xFF\xD8")) || file.size() > INT_MAX) {
        throw FormatError("it is not a PNG or JPEG image");
    }
    int width = 0;
    int height = 0;
    if (text.rfind(isPng ? "IEND\xAE\x42\x60\x82" : "\xFF\xD9") == std::string_view::npos ||
        stbi_info_from_memory(dataOf(file), static_cast<int>(file.size()), &width, &height, nullptr) == 0) {
        throw FormatError("the image is damaged or truncated");
    }
    return static_cast<std::size_t>(width) * static_cast<std::size_t>(height);
}

Pixels16 decodeImage(std::span<const std::byte> file) {
    const std::size_t count = pixelCountOf(file);
    int width = 0;
    int height = 0;
    int channels = 0;
    const std::unique_ptr<stbi_us, decltype(&stbi_image_free)> decoded(
        stbi_load_16_from_memory(dataOf(file), static_cast<int>(file.size()), &width, &height, &channels, 4),
        stbi_image_free);
    if (!decoded) {
        throw FormatError("the image is damaged or truncated");
    }
    return {
        static_cast<std::size_t>(width), static_cast<std::size_t>(height), {decoded.get(), decoded.get() + count * 4}};
}

std::string encodePng(const Pixels8& pixels, bool quickly) {
    std::vector<std::uint8_t> rgb;
    rgb.reserve(pixels.rgba.size() / 4 * 3);
    for (auto pixel = pixels.rgba.begin(); pixel != pixels.rgba.end() && pixel[3] == UINT8_MAX; pixel += 4) {
        rgb.insert(rgb.end(), pixel, pixel + 3);
    }
    const bool opaque = rgb.size() == pixels.rgba.size() / 4 * 3;
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = static_cast<png_uint_32>(pixels.width);
    image.height = static_cast<png_uint_32>(pixels.height);
    image.format = opaque ? PNG_FORMAT_RGB : PNG_FORMAT_RGBA;
    image.flags = quickly ? PNG_IMAGE_FLAG_FAST : 0;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string file(size, '\0');
    if (png_image_write_to_memory(&image, file.data(), &size, 0, opaque ? rgb.data() : pixels.rgba.data(), 0,
                                  nullptr) == 0) {
        throw FormatError(std::string("the image cannot be written as PNG: ") +
                          static_cast<const char*>(image.message));
    }
    file.resize(size);
    return file;
}

std::string imageReaderVersion() { return "stb_image " KILN_STB_VERSION; }

std::string pngCodec() { return "libpng " PNG_LIBPNG_VER_STRING " zlib " ZLIB_VERSION; }

}  // namespace kiln::formats
