#include "preview/film.h"

#include <glm/ext/vector_uint4_sized.hpp>

#include "math/parallel.h"
#include "math/random.h"

namespace kiln::preview {
namespace {

float peakOf(vec3 color) { return std::max({color.r, color.g, color.b}); }

/// `place` is in pixels, whose centres are at the halves.
vec3 bilinear(const Film& film, vec2 place) {
    const vec2 corner = glm::floor(place - 0.5F);
    const vec2 weight = place - 0.5F - corner;
    const auto x = static_cast<int>(corner.x);
    const auto y = static_cast<int>(corner.y);
    return glm::mix(glm::mix(film.near(x, y), film.near(x + 1, y), weight.x),
                    glm::mix(film.near(x, y + 1), film.near(x + 1, y + 1), weight.x), weight.y);
}

template <class Paint>
Film painted(int width, int height, const Paint& paint) {
    Film film(width, height);
    forEachRow(height, [&](int y) {
        for (int x = 0; x < width; ++x) {
            film.at(x, y) = paint(vec2(x, y) + 0.5F);
        }
    });
    return film;
}

vec3 tent(const Film& film, vec2 place, float reach) {
    return (bilinear(film, place + vec2(reach, reach)) + bilinear(film, place + vec2(-reach, reach)) +
            bilinear(film, place + vec2(reach, -reach)) + bilinear(film, place - vec2(reach, reach))) /
           4.0F;
}

/// Blurs of ever greater reach, each a little weaker than the last.
Film spread(const Film& film) {
    if (film.height < 12) {
        return film;
    }
    const Film wider = spread(painted((film.width + 1) / 2, (film.height + 1) / 2,
                                      [&](vec2 place) { return tent(film, place * 2.0F, 0.75F); }));
    return painted(film.width, film.height,
                   [&](vec2 place) { return glm::mix(bilinear(film, place), tent(wider, place / 2.0F, 0.5F), 0.68F); });
}

std::optional<Film> glowOf(const Film& film, float gain) {
    if (std::ranges::none_of(film.pixels, [&](vec3 color) { return peakOf(color) * gain > 1.2F; })) {
        return std::nullopt;
    }
    return spread(painted((film.width + 1) / 2, (film.height + 1) / 2, [&](vec2 place) {
        const vec3 color = bilinear(film, place * 2.0F) * gain;
        return color * glm::smoothstep(0.6F, 2.5F, peakOf(color));
    }));
}

/// Leaves hues alone up to the shoulder, and lets what is far brighter burn toward white.
vec3 toneMapped(vec3 color) {
    constexpr float shoulder = 0.7F;
    const float peak = peakOf(color);
    if (peak <= shoulder) {
        return color;
    }
    const float held = 1 - (1 - shoulder) * (1 - shoulder) / (peak + 1 - 2 * shoulder);
    const vec3 burnt = 1.0F - glm::exp(-color * 0.9F);
    return glm::mix(color * (held / peak), burnt, glm::smoothstep(1.0F, 4.0F, peak));
}

/// Indexed by the square root of the light, which spreads the codes evenly.
const std::vector<float>& srgbCodes() {
    static const std::vector<float> codes = [] {
        std::vector<float> table(4096);
        for (std::size_t at = 0; at < table.size(); ++at) {
            const float light = std::pow(static_cast<float>(at) / 4095, 2.0F);
            table[at] = 255 * (light <= 0.0031308F ? light * 12.92F : 1.055F * std::pow(light, 1 / 2.4F) - 0.055F);
        }
        return table;
    }();
    return codes;
}

class Lens {
public:
    Lens(const Film& film, const Settings& settings)
        : film_(&film),
          settings_(&settings),
          gain_(std::exp2(settings.exposure)),
          glow_(settings.bloom > 0 ? glowOf(film, gain_) : std::nullopt) {}

    vec3 at(int x, int y) const {
        const vec2 size(film_->width, film_->height);
        const vec2 place = vec2(x, y) + 0.5F;
        const vec2 outward = place / size * 2.0F - 1.0F;
        vec3 color = film_->at(x, y);
        if (settings_->aberration > 0) {
            const vec2 shift = outward * size * (0.008F * settings_->aberration);
            color = {bilinear(*film_, place + shift).r, color.g, bilinear(*film_, place - shift).b};
        }
        color = color * gain_ + (glow_ ? bilinear(*glow_, place / 2.0F) * settings_->bloom : vec3(0));
        return toneMapped(color) * (1 - settings_->vignette * glm::smoothstep(0.2F, 2.0F, glm::dot(outward, outward)));
    }

private:
    const Film* film_;
    const Settings* settings_;
    float gain_;
    std::optional<Film> glow_;
};

}  // namespace

void forEachRow(int height, const std::function<void(int)>& paint) {
    parallelFor(static_cast<std::size_t>(height), [&](std::size_t y) { paint(static_cast<int>(y)); }, 8);
}

formats::Pixels8 develop(const Film& film, const Settings& settings, bool isLight) {
    const auto samples = static_cast<int>(settings.samples);
    const Lens lens(film, settings);
    const std::vector<float>& codes = srgbCodes();
    Grid<glm::u8vec4> picture(film.width / samples, film.height / samples, glm::u8vec4(255));
    forEachRow(picture.height, [&](int y) {
        const float rowGain =
            (isLight && y % 3 == 2 ? 1 - settings.scanlines : 1) / static_cast<float>(samples * samples);
        for (int x = 0; x < picture.width; ++x) {
            vec3 sum(0);
            for (int sample = 0; sample < samples * samples; ++sample) {
                const int column = x * samples + sample % samples;
                const int row = y * samples + sample / samples;
                sum += isLight ? lens.at(column, row) : film.at(column, row);
            }
            // A little noise before rounding keeps dark skies from banding.
            const float dither = isLight ? Random(y, static_cast<std::uint32_t>(x)).unit(0) * 0.6F + 0.2F : 0.5F;
            for (int channel = 0; channel < 3; ++channel) {
                const float light = sum[channel] > 0 ? std::min(sum[channel] * rowGain, 1.0F) : 0;
                picture.at(x, y)[channel] =
                    static_cast<std::uint8_t>(codes[static_cast<std::size_t>(std::sqrt(light) * 4095)] + dither);
            }
        }
    });
    const auto* bytes = &picture.pixels[0].x;
    return {static_cast<std::size_t>(picture.width),
            static_cast<std::size_t>(picture.height),
            {bytes, bytes + picture.pixels.size() * 4}};
}

}  // namespace kiln::preview
