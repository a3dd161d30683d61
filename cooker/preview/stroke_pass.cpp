#include "math/parallel.h"
#include "preview/passes.h"

namespace kiln::preview {
namespace {

using runtime::Blend;
using runtime::Draw;

/// Thinner things are drawn this wide and fainter, so that they neither vanish nor flicker.
constexpr float thinnest = 0.9F;
constexpr int bandHeight = 16;

/// A knot as the camera sees it.
struct End {
    Knot knot;
    vec2 place{0};
    float depth = 0;
    float radius = 0;  ///< In pixels.
    vec2 onward{0};    ///< The normal of a ribbon's joint.
};

struct Splat {
    const Stroke* stroke = nullptr;
    End head;
    End tail;
    vec3 lit{0};
    vec3 glow{0};
    float reach = 0;
};

Knot between(const Knot& from, const Knot& to, float share) {
    return {glm::mix(from.position, to.position, share), glm::mix(from.radius, to.radius, share),
            glm::mix(from.color, to.color, share), glm::mix(from.u, to.u, share)};
}

vec2 directionOf(vec2 vector) { return normalizeOr(vec3(vector, 0), {1, 0, 0}); }

Splat project(const Stroke& stroke, const Shot& shot) {
    const Camera& camera = shot.camera;
    const float nearest = std::max(glm::length(shot.environment->subject.size()) * 1e-4F, 1e-6F);
    const float headDepth = camera.depthOf(stroke.head.position);
    const float tailDepth = camera.depthOf(stroke.tail.position);
    if (std::max(headDepth, tailDepth) <= nearest || std::max(stroke.head.radius, stroke.tail.radius) <= 0) {
        return {};
    }
    const auto endAt = [&](const Knot& own, float depth) {
        const Knot knot =
            depth < nearest ? between(stroke.head, stroke.tail, (nearest - headDepth) / (tailDepth - headDepth)) : own;
        depth = std::max(depth, nearest);
        return End{knot, camera.project(knot.position), depth, std::max(knot.radius, 0.0F) * camera.focal / depth};
    };
    Splat splat{&stroke, endAt(stroke.head, headDepth), endAt(stroke.tail, tailDepth)};
    const vec2 along = directionOf(splat.tail.place - splat.head.place);
    const auto joint = [&](const std::optional<vec3>& neighbour, vec2 from, float sign) {
        return neighbour && camera.depthOf(*neighbour) > nearest
                   ? along + directionOf(camera.project(*neighbour) - from) * sign
                   : along;
    };
    splat.head.onward = joint(stroke.before, splat.head.place, -1);
    splat.tail.onward = joint(stroke.after, splat.tail.place, 1);
    const runtime::Material& values = stroke.material->values;
    const vec3 color = toVector(values.color);
    splat.lit = color == vec3(0) ? color
                                 : color * lightInAir(stroke.head.position, stroke.head.radius, *shot.environment,
                                                      shot.scene->lights);
    splat.glow = toVector(values.emission);
    splat.reach =
        std::max({splat.head.radius, splat.tail.radius, thinnest}) * (stroke.draw == Draw::Sprite ? 1.42F : 1) + 0.5F;
    return std::isfinite(splat.reach + glm::length(splat.head.place) + glm::length(splat.tail.place)) ? splat : Splat();
}

void paintPixel(const Splat& splat, vec2 pixel, float sceneDepth, const Environment& environment, vec3& film) {
    const Stroke& stroke = *splat.stroke;
    const End& head = splat.head;
    const End& tail = splat.tail;
    if (stroke.draw == Draw::Ribbon &&
        (glm::dot(pixel - head.place, head.onward) < 0 || glm::dot(pixel - tail.place, tail.onward) >= 0)) {
        return;
    }
    const vec2 span = tail.place - head.place;
    const float onScreen =
        std::clamp(glm::dot(pixel - head.place, span) / std::max(glm::dot(span, span), 1e-12F), 0.0F, 1.0F);
    const float trueRadius = glm::mix(head.radius, tail.radius, onScreen);
    const float radius = std::max(trueRadius, thinnest);
    const vec2 offset = (pixel - head.place - span * onScreen) / radius;
    const float squared = glm::dot(offset, offset);
    const Material& material = *stroke.material;
    const bool textured = material.color || material.emission;
    const float share = onScreen * head.depth / glm::mix(tail.depth, head.depth, onScreen);
    const float depth = glm::mix(head.depth, tail.depth, share);
    if (depth >= sceneDepth || (squared >= 1 && (!textured || stroke.draw != Draw::Sprite))) {
        return;
    }
    const Knot knot = between(head.knot, tail.knot, share);
    const Blend blend = material.values.blend;
    const bool isSolid = blend == Blend::Opaque || blend == Blend::Mask;
    float cover = textured  ? 1
                  : isSolid ? std::min((1 - std::sqrt(squared)) * radius * 2, 1.0F)
                            : (1 - squared) * (1 - squared);
    vec2 uv(knot.u, 0.5F + glm::dot(offset, directionOf({-span.y, span.x})) / 2);
    if (stroke.draw == Draw::Sprite && textured) {
        const vec2 turn(std::cos(stroke.spin), std::sin(stroke.spin));
        uv = vec2(offset.x * turn.x - offset.y * turn.y, offset.x * turn.y + offset.y * turn.x) / 2.0F + 0.5F;
        cover = uv == glm::clamp(uv, 0.0F, 1.0F) ? 1 : 0;
    }
    const auto texel = [&](const TexturePtr& texture) {
        return texture ? texture->sample(uv, 0.5F / radius) : vec4(1);
    };
    const vec4 tint = texel(material.color);
    const float alpha = std::clamp(knot.color.a * material.values.color[3] * tint.a, 0.0F, 1.0F);
    cover *= blend == Blend::Opaque ? 1 : blend != Blend::Mask ? alpha : alpha >= material.values.cutoff ? 1.0F : 0.0F;
    cover *= trueRadius / radius * (stroke.draw == Draw::Sprite ? trueRadius / radius : 1);
    cover *= stroke.draw == Draw::Streak && !textured && !isSolid ? 1 - 0.9F * knot.u : 1;
    cover *= isSolid ? 1 : std::min((sceneDepth - depth) / std::max(knot.radius, 1e-9F), 1.0F);
    const vec3 light =
        glm::max(vec3(knot.color), 0.0F) * (splat.lit * vec3(tint) + splat.glow * vec3(texel(material.emission)));
    const float clarity = environment.clarity(depth);
    film = blend == Blend::Add ? film + light * (cover * clarity)
                               : glm::mix(film, glm::mix(environment.horizon, light, clarity), cover);
}

int pixelWithin(float place, int size) { return static_cast<int>(std::clamp(place, 0.0F, static_cast<float>(size))); }

void paintRow(const Splat& splat, int y, const Shot& shot, const Grid<float>& depths, Film& film) {
    // Only the stretch of the stroke that comes within reach of this row matters.
    const float middle = static_cast<float>(y) + 0.5F;
    const vec2 span = splat.tail.place - splat.head.place;
    const auto xAt = [&](float offset) {
        const float share = std::abs(span.y) > 1e-3F ? (middle + offset - splat.head.place.y) / span.y : offset;
        return splat.head.place.x + span.x * std::clamp(share, 0.0F, 1.0F);
    };
    const auto [left, right] = std::minmax({xAt(-splat.reach), xAt(splat.reach)});
    for (int x = pixelWithin(left - splat.reach + 0.5F, film.width),
             end = pixelWithin(right + splat.reach + 0.5F, film.width);
         x < end; ++x) {
        paintPixel(splat, {static_cast<float>(x) + 0.5F, middle}, depths.at(x, y), *shot.environment, film.at(x, y));
    }
}

}  // namespace

void drawStrokes(const Shot& shot, const Grid<float>& depths, Film& film) {
    std::vector<Splat> splats(shot.scene->strokes.size());
    parallelFor(splats.size(), [&](std::size_t at) { splats[at] = project(shot.scene->strokes[at], shot); }, 2048);
    std::vector<std::vector<std::pair<float, const Splat*>>> bands(
        static_cast<std::size_t>(film.height / bandHeight + 1));
    const auto rowsOf = [&](const Splat& splat) {
        const auto [top, bottom] = std::minmax(splat.head.place.y, splat.tail.place.y);
        return std::pair(pixelWithin(top - splat.reach + 0.5F, film.height),
                         pixelWithin(bottom + splat.reach + 0.5F, film.height));
    };
    for (const Splat& splat : splats) {
        const auto [top, bottom] = rowsOf(splat);
        for (int band = top / bandHeight; splat.stroke != nullptr && band * bandHeight < bottom; ++band) {
            bands[static_cast<std::size_t>(band)].emplace_back(-splat.head.depth - splat.tail.depth, &splat);
        }
    }
    parallelEach(bands.size(), [&](std::size_t band) {
        std::ranges::sort(bands[band]);
        const int first = static_cast<int>(band) * bandHeight;
        for (const auto& [order, splat] : bands[band]) {
            const auto [top, bottom] = rowsOf(*splat);
            for (int y = std::max(top, first); y < std::min(bottom, first + bandHeight); ++y) {
                paintRow(*splat, y, shot, depths, film);
            }
        }
    });
}

}  // namespace kiln::preview
