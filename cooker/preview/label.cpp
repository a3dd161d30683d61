#include "preview/label.h"

#include <stb_easy_font.h>

#include <algorithm>

namespace kiln::preview {
namespace {

struct Corner {
    float x, y, z;
    std::uint32_t color;
};

struct Rectangle {
    std::size_t left, top, right, bottom;
};

void tint(formats::Pixels8& picture, Rectangle area, std::uint8_t (*change)(std::uint8_t)) {
    for (std::size_t y = area.top; y < std::min(area.bottom, picture.height); ++y) {
        for (std::size_t x = area.left; x < std::min(area.right, picture.width); ++x) {
            std::uint8_t* pixel = &picture.rgba[(y * picture.width + x) * 4];
            std::transform(pixel, pixel + 3, pixel, change);
        }
    }
}

}  // namespace

void drawLabel(formats::Pixels8& picture, std::string text) {
    stb_easy_font_spacing(0);
    const std::size_t scale = std::max<std::size_t>(std::min(picture.width / 240, picture.height / 110), 1);
    std::vector<Corner> corners(text.size() * 64);
    const int quads = stb_easy_font_print(4, 3, text.data(), nullptr, corners.data(),
                                          static_cast<int>(corners.size() * sizeof(Corner)));
    tint(picture, {0, 0, picture.width, 14 * scale},
         [](std::uint8_t value) { return static_cast<std::uint8_t>(value / 3); });
    const auto scaled = [scale](float place) { return static_cast<std::size_t>(place) * scale; };
    for (std::size_t quad = 0; quad < static_cast<std::size_t>(quads); ++quad) {
        const Corner& from = corners[quad * 4];
        const Corner& to = corners[quad * 4 + 2];
        tint(picture, {scaled(from.x), scaled(from.y), scaled(to.x), scaled(to.y)},
             [](std::uint8_t) -> std::uint8_t { return 235; });
    }
}

}  // namespace kiln::preview
