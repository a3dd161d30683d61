#include "preview/label.h"

#include <stb_easy_font.h>

#include <algorithm>

namespace kiln::preview {
namespace {

/// A vertex as stb_easy_font writes it. Four of them make an upright rectangle.
struct FontVertex {
    float x;
    float y;
    float z;
    std::uint32_t color;
};

struct LabelRectangle {
    std::size_t left;
    std::size_t top;
    std::size_t right;
    std::size_t bottom;
};

std::uint8_t labelBandShade(std::uint8_t value) { return static_cast<std::uint8_t>(value / 3); }

std::uint8_t labelInkShade(std::uint8_t /*value*/) { return 235; }

/// Replaces each colour channel in the area with `shadeOf` its value.
void shadeLabelArea(formats::Pixels8& picture, LabelRectangle area, std::uint8_t (*shadeOf)(std::uint8_t)) {
    const std::size_t right = std::min(area.right, picture.width);
    const std::size_t bottom = std::min(area.bottom, picture.height);
    for (std::size_t y = area.top; y < bottom; ++y) {
        for (std::size_t x = area.left; x < right; ++x) {
            std::uint8_t* pixel = &picture.rgba[(y * picture.width + x) * 4];
            for (std::size_t channel = 0; channel < 3; ++channel) {
                pixel[channel] = shadeOf(pixel[channel]);
            }
        }
    }
}

/// The rectangles that make up the letters. Each pixel of the font becomes `scale` pixels wide.
std::vector<LabelRectangle> rectanglesOfText(std::string text, std::size_t scale) {
    constexpr std::size_t mostVerticesPerLetter = 64;
    constexpr float leftMargin = 4;
    constexpr float topMargin = 3;
    std::vector<FontVertex> vertices(text.size() * mostVerticesPerLetter);
    const auto bufferBytes = static_cast<int>(vertices.size() * sizeof(FontVertex));
    stb_easy_font_spacing(0);
    const int quadCount =
        stb_easy_font_print(leftMargin, topMargin, text.data(), /*color=*/nullptr, vertices.data(), bufferBytes);

    std::vector<LabelRectangle> rectangles;
    for (std::size_t quad = 0; quad < static_cast<std::size_t>(quadCount); ++quad) {
        const FontVertex& topLeft = vertices[quad * 4];
        const FontVertex& bottomRight = vertices[quad * 4 + 2];
        rectangles.push_back({.left = static_cast<std::size_t>(topLeft.x) * scale,
                              .top = static_cast<std::size_t>(topLeft.y) * scale,
                              .right = static_cast<std::size_t>(bottomRight.x) * scale,
                              .bottom = static_cast<std::size_t>(bottomRight.y) * scale});
    }
    return rectangles;
}

}  // namespace

void drawLabel(formats::Pixels8& picture, std::string text) {
    // The font is scaled up as far as leaves the picture this many of the font's pixels.
    constexpr std::size_t leastWidth = 240;
    constexpr std::size_t leastHeight = 110;
    const std::size_t largestScale = std::min(picture.width / leastWidth, picture.height / leastHeight);
    const std::size_t scale = std::max<std::size_t>(largestScale, 1);

    constexpr std::size_t bandHeight = 14;
    const LabelRectangle band{.left = 0, .top = 0, .right = picture.width, .bottom = bandHeight * scale};
    shadeLabelArea(picture, band, labelBandShade);
    for (const LabelRectangle& rectangle : rectanglesOfText(std::move(text), scale)) {
        shadeLabelArea(picture, rectangle, labelInkShade);
    }
}

}  // namespace kiln::preview
