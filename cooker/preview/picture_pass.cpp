// Draws images flat, each in an equal share of the film's width.
#include "preview/passes.h"

namespace kiln::preview {
namespace {

vec3 checkerboardAt(int x, int y) {
    constexpr int squareSide = 12;
    const bool isDark = (x / squareSide + y / squareSide) % 2 == 0;
    return vec3(isDark ? 0.08F : 0.14F);
}

/// `placeInCell` runs from 0 to 1 across the picture's cell, whose size is given in pixels.
vec3 pictureColorAt(const Texture& picture, vec2 cellSize, vec2 placeInCell, vec3 behind) {
    constexpr float filledShare = 0.96F;
    const vec2 size = picture.size();
    const float largestScale = std::min(cellSize.x / size.x, cellSize.y / size.y);
    const vec2 shownSize = size * (filledShare * largestScale);
    const vec2 uv = (placeInCell - 0.5F) * cellSize / shownSize + 0.5F;
    if (!isInUnitSquare(uv)) {
        return vec3(dataBackground);
    }

    // Textures repeat, so samples stay away from the edges, where the opposite edge would bleed in.
    const vec2 inset = glm::max(0.5F / size, 1.0F / shownSize);
    const float footprint = 1 / std::sqrt(shownSize.x * shownSize.y);
    const vec4 color = picture.sample(glm::clamp(uv, inset, 1.0F - inset), footprint);
    return glm::mix(behind, vec3(color), color.a);
}

}  // namespace

void drawPictures(std::span<const TexturePtr> pictures, Film& film) {
    const vec2 cellSize(static_cast<float>(film.width) / static_cast<float>(pictures.size()), film.height);
    forEachRow(film.height, [&](int y) {
        for (int x = 0; x < film.width; ++x) {
            const vec2 placeInCells = pixelCentre(x, y) / cellSize;
            const Texture& picture = *pictures[static_cast<std::size_t>(placeInCells.x)];
            film.at(x, y) = pictureColorAt(picture, cellSize, glm::fract(placeInCells), checkerboardAt(x, y));
        }
    });
}

}  // namespace kiln::preview
