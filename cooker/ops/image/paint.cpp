#include "ops/image/paint.h"

#include "math/parallel.h"

namespace kiln {
namespace {

vec2 centreOf(std::size_t pixel, std::size_t width, std::size_t height) {
    return (vec2(pixel % width, pixel / width) + 0.5F) / vec2(width, height);
}

Image blank(std::size_t width, std::size_t height, bool isData) {
    expectMemory(static_cast<double>(width) * static_cast<double>(height) * 16);
    return {width, height, Column::make(Type::Vec4, width * height), isData};
}

}  // namespace

Image paint(std::size_t width, std::size_t height, const Code& code, bool isData) {
    expectMemory(static_cast<double>(width) * static_cast<double>(height) * 24);
    Attributes pixels{width * height, {}};
    parallelFor(pixels.size, [=, uvs = pixels.create<2>("uv")](std::size_t pixel) {
        uvs.set(pixel, centreOf(pixel, width, height));
    });
    code.run(pixels);
    return {width, height, pixels.get("color"), isData};
}

Image normalMapOf(const Image& heights, float depth) {
    const std::size_t width = heights.width;
    Image normals = blank(width, heights.height, true);
    const auto heightAt = [&](std::size_t x, std::size_t y) {
        return heights.color.floats()[y % heights.height * width + x % width];
    };
    parallelFor(normals.color.size(), [&, out = edit<4>(normals.color)](std::size_t pixel) {
        const std::size_t x = pixel % width + width;
        const std::size_t y = pixel / width + heights.height;
        const vec2 slope = vec2(heightAt(x + 1, y) - heightAt(x - 1, y), heightAt(x, y - 1) - heightAt(x, y + 1)) *
                           (depth * static_cast<float>(width) / 2);
        out.set(pixel, {normalizeOr({-slope, 1}, {0, 0, 1}) * 0.5F + 0.5F, 1});
    });
    return normals;
}

std::pair<vec2, vec2> atlasRegion(std::size_t columns, std::size_t rows, std::size_t cell, float padding) {
    const vec2 corner(cell % columns, cell / columns);
    return {(corner + padding) / vec2(columns, rows), (corner + 1.0F - padding) / vec2(columns, rows)};
}

Image atlasOf(std::span<const ImagePtr> images, std::size_t columns, float padding) {
    const std::size_t cellWidth = std::ranges::max(images, {}, &Image::width)->width;
    const std::size_t cellHeight = std::ranges::max(images, {}, &Image::height)->height;
    const std::size_t rows = (images.size() + columns - 1) / columns;
    Image atlas = blank(columns * cellWidth, rows * cellHeight, images.front()->isData);
    parallelFor(atlas.color.size(), [&, out = edit<4>(atlas.color)](std::size_t pixel) {
        const std::size_t cell = pixel / atlas.width / cellHeight * columns + pixel % atlas.width / cellWidth;
        const Image& image = *images[std::min(cell, images.size() - 1)];
        const auto [low, high] = atlasRegion(columns, rows, cell, padding);
        const vec2 halfPixel = 0.5F / vec2(image.width, image.height);
        const vec2 uv =
            glm::clamp((centreOf(pixel, atlas.width, atlas.height) - low) / (high - low), halfPixel, 1.0F - halfPixel);
        out.set(pixel, {image.sample(uv, 0), image.sample(uv, 1), image.sample(uv, 2), image.sample(uv, 3)});
    });
    return atlas;
}

}  // namespace kiln
