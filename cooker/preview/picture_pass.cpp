#include "preview/passes.h"

namespace kiln::preview {

void drawPictures(std::span<const TexturePtr> pictures, Film& film) {
    const vec2 cell(static_cast<float>(film.width) / static_cast<float>(pictures.size()), film.height);
    forEachRow(film.height, [&](int y) {
        for (int x = 0; x < film.width; ++x) {
            const vec2 place = (vec2(x, y) + 0.5F) / cell;
            const Texture& picture = *pictures[static_cast<std::size_t>(place.x)];
            const vec2 shown =
                picture.size() * (0.96F * std::min(cell.x / picture.size().x, cell.y / picture.size().y));
            const vec2 uv = (glm::fract(place) - 0.5F) * cell / shown + 0.5F;
            const vec2 inset = glm::max(0.5F / picture.size(), 1.0F / shown);  // Or the opposite edge would bleed in.
            const vec4 color = picture.sample(glm::clamp(uv, inset, 1.0F - inset), 1 / std::sqrt(shown.x * shown.y));
            const vec3 checker((x / 12 + y / 12) % 2 == 0 ? 0.08F : 0.14F);
            film.at(x, y) = uv == glm::clamp(uv, 0.0F, 1.0F) ? glm::mix(checker, vec3(color), color.a) : vec3(0.015F);
        }
    });
}

}  // namespace kiln::preview
