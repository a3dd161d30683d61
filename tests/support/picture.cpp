#include "support/picture.h"

#include <glm/common.hpp>

#include "runtime/bytes.h"

namespace kiln::test {

Picture::Picture(const std::string& file) : pixels(formats::decodeImage(runtime::bytesOf(file))) {}

Point Picture::at(std::size_t x, std::size_t y) const {
    const std::uint16_t* pixel = &pixels.rgba.at((y * pixels.width + x) * 4);
    return Point(pixel[0], pixel[1], pixel[2]) / double{wideChannelScale};
}

double Picture::brightness(std::size_t x, std::size_t y) const {
    const Point color = at(x, y);
    return (color.r + color.g + color.b) / 3;
}

PixelPatch Picture::where(bool (*passes)(Point color)) const {
    PixelPatch patch;
    for (std::size_t y = 0; y < pixels.height; ++y) {
        for (std::size_t x = 0; x < pixels.width; ++x) {
            if (passes(at(x, y))) {
                const Point place(x, y, 0);
                patch.min = glm::min(patch.min, place);
                patch.max = glm::max(patch.max, place);
                ++patch.count;
            }
        }
    }
    return patch;
}

}  // namespace kiln::test
