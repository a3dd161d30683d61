#include "ops/image/codec.h"

#include "image/image_file.h"
#include "math/parallel.h"
#include "math/portable.h"

namespace kiln {

namespace {

std::uint8_t byteOf(float value, bool isLinear) {
    static const std::array<float, 255> thresholds = [] {
        std::array<float, 255> between{};
        for (std::size_t code = 0; code < between.size(); ++code) {
            const auto low = static_cast<std::uint8_t>(code);
            between[code] =
                (graphs::linearFromSrgb(low) + graphs::linearFromSrgb(static_cast<std::uint8_t>(low + 1))) / 2;
        }
        return between;
    }();
    value = std::clamp(value, 0.0F, 1.0F);
    return isLinear ? static_cast<std::uint8_t>(std::floor(value * 255 + 0.5F))
                    : static_cast<std::uint8_t>(std::ranges::upper_bound(thresholds, value) - thresholds.begin());
}

}  // namespace

std::array<std::uint8_t, 4> srgbBytes(vec4 color) {
    return {byteOf(color.r, false), byteOf(color.g, false), byteOf(color.b, false), byteOf(color.a, true)};
}

std::string encodeImage(const Image& image, bool asData) {
    formats::Pixels8 pixels{image.width, image.height, std::vector<std::uint8_t>(image.color.size() * 4)};
    parallelFor(pixels.rgba.size(), [&](std::size_t at) {
        pixels.rgba[at] = byteOf(image.color.floats(at % 4)[at / 4], asData || at % 4 == 3);
    });
    return formats::encodePng(pixels);
}

float linearFromSrgb(float encoded) {
    return encoded <= 0.04045F ? encoded / 12.92F : portablePow((encoded + 0.055F) / 1.055F, 2.4F);
}

Image decodeImage(std::span<const std::byte> file, bool isData) {
    expectMemory(static_cast<double>(formats::pixelCountOf(file)) * 32);
    const formats::Pixels16 pixels = formats::decodeImage(file);
    std::array<float, 256> linear{};
    for (std::size_t code = 0; code < linear.size(); ++code) {
        linear[code] = graphs::linearFromSrgb(static_cast<std::uint8_t>(code));
    }
    Image image{pixels.width, pixels.height, Column::make(Type::Vec4, pixels.width * pixels.height), isData};
    parallelFor(pixels.rgba.size(), [&, out = edit<4>(image.color).components](std::size_t at) {
        const std::uint16_t code = pixels.rgba[at];
        const float value = static_cast<float>(code) / 65535;
        out[at % 4][at / 4] = isData || at % 4 == 3 ? value
                              : code % 257 == 0     ? linear[code / 257U]
                                                    : linearFromSrgb(value);
    });
    return image;
}

}  // namespace kiln
