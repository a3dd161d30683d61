#include "preview/film.h"

#include <glm/ext/vector_uint4_sized.hpp>

#include "math/parallel.h"
#include "math/random.h"

namespace kiln::preview {
namespace {

/// Blends the four nearest pixels. `place` is in pixels, whose centres are at the halves.
vec3 sampleFilm(const Film& film, vec2 place) {
    const vec2 corner = glm::floor(place - 0.5F);
    const vec2 weight = place - 0.5F - corner;
    const auto x = static_cast<int>(corner.x);
    const auto y = static_cast<int>(corner.y);
    const vec3 top = glm::mix(film.near(x, y), film.near(x + 1, y), weight.x);
    const vec3 bottom = glm::mix(film.near(x, y + 1), film.near(x + 1, y + 1), weight.x);
    return glm::mix(top, bottom, weight.y);
}

/// Averages four samples that stand `reach` pixels from `place` along both axes.
vec3 sampleFilmAround(const Film& film, vec2 place, float reach) {
    vec3 sum = sampleFilm(film, place + vec2(reach, reach));
    sum += sampleFilm(film, place + vec2(-reach, reach));
    sum += sampleFilm(film, place + vec2(reach, -reach));
    sum += sampleFilm(film, place - vec2(reach, reach));
    return sum / 4.0F;
}

/// Makes a film whose pixels are `colorAt(centre)`.
template <class ColorAt>
Film paintFilm(int width, int height, const ColorAt& colorAt) {
    Film film(width, height);
    forEachRow(height, [&](int y) {
        for (int x = 0; x < width; ++x) {
            film.at(x, y) = colorAt(pixelCentre(x, y));
        }
    });
    return film;
}

int halfFilmSide(int pixels) { return (pixels + 1) / 2; }

/// Sums blurs of ever greater reach, each a little weaker than the last.
Film bloomBlur(const Film& film) {
    constexpr int smallestHeight = 12;
    constexpr float widerShare = 0.68F;
    if (film.height < smallestHeight) {
        return film;
    }
    const Film halved = paintFilm(halfFilmSide(film.width), halfFilmSide(film.height),
                                  [&](vec2 place) { return sampleFilmAround(film, place * 2.0F, 0.75F); });
    const Film wider = bloomBlur(halved);
    return paintFilm(film.width, film.height, [&](vec2 place) {
        return glm::mix(sampleFilm(film, place), sampleFilmAround(wider, place / 2.0F, 0.5F), widerShare);
    });
}

/// The glow of the bright parts of a film, at half its size. There is none if nothing is bright.
std::optional<Film> bloomOf(const Film& film, float gain) {
    constexpr float brightPeak = 1.2F;
    const auto isBright = [gain](vec3 color) { return brightestChannel(color) * gain > brightPeak; };
    if (std::ranges::none_of(film.pixels, isBright)) {
        return std::nullopt;
    }
    const Film highlights = paintFilm(halfFilmSide(film.width), halfFilmSide(film.height), [&](vec2 place) {
        const vec3 color = sampleFilm(film, place * 2.0F) * gain;
        return color * glm::smoothstep(0.6F, 2.5F, brightestChannel(color));
    });
    return bloomBlur(highlights);
}

/// Leaves colours alone up to the shoulder, and lets what is far brighter burn toward white.
vec3 toneMapped(vec3 color) {
    constexpr float shoulder = 0.7F;
    constexpr float headroom = 1 - shoulder;
    const float peak = brightestChannel(color);
    if (peak <= shoulder) {
        return color;
    }
    const float compressedPeak = 1 - headroom * headroom / (peak + 1 - 2 * shoulder);
    const vec3 sameHue = color * (compressedPeak / peak);
    const vec3 burnt = 1.0F - glm::exp(-color * 0.9F);
    return glm::mix(sameHue, burnt, glm::smoothstep(1.0F, 4.0F, peak));
}

/// Encodes light as sRGB codes from 0 to 255, through a table.
class SrgbEncoder {
public:
    SrgbEncoder() {
        for (std::size_t index = 0; index < codes_.size(); ++index) {
            const float light = std::pow(static_cast<float>(index) / lastIndex, 2.0F);
            codes_[index] = 255 * exactlyEncoded(light);
        }
    }

    /// `light` must be from 0 to 1. The code is not rounded.
    float codeOf(float light) const { return codes_[static_cast<std::size_t>(std::sqrt(light) * lastIndex)]; }

private:
    static constexpr std::size_t tableSize = 4096;
    static constexpr float lastIndex = tableSize - 1;

    static float exactlyEncoded(float light) {
        if (light <= 0.0031308F) {
            return light * 12.92F;
        }
        return 1.055F * std::pow(light, 1 / 2.4F) - 0.055F;
    }

    /// The index is the square root of the light, which spreads the codes evenly.
    std::array<float, tableSize> codes_{};
};

/// Applies aberration, exposure, bloom, tone mapping and the vignette to the pixels of a film.
class Lens {
public:
    Lens(const Film& film, const Settings& settings)
        : film_(&film), settings_(&settings), gain_(std::exp2(settings.exposure)) {
        if (settings.bloom > 0) {
            bloom_ = bloomOf(film, gain_);
        }
    }

    vec3 colorAt(int x, int y) const {
        constexpr float widestAberration = 0.008F;
        const vec2 size(film_->width, film_->height);
        const vec2 place = pixelCentre(x, y);
        const vec2 fromCentre = place / size * 2.0F - 1.0F;

        vec3 color = film_->at(x, y);
        if (settings_->aberration > 0) {
            const vec2 shift = fromCentre * size * (widestAberration * settings_->aberration);
            color.r = sampleFilm(*film_, place + shift).r;
            color.b = sampleFilm(*film_, place - shift).b;
        }
        color *= gain_;
        if (bloom_) {
            color += sampleFilm(*bloom_, place / 2.0F) * settings_->bloom;
        }

        const float darkening = settings_->vignette * glm::smoothstep(0.2F, 2.0F, glm::dot(fromCentre, fromCentre));
        return toneMapped(color) * (1 - darkening);
    }

private:
    const Film* film_;
    const Settings* settings_;
    float gain_;
    std::optional<Film> bloom_;
};

/// Sums the square of film pixels behind one pixel of the picture. They pass through the lens if there is one.
vec3 sumFilmSamples(const Film& film, const std::optional<Lens>& lens, int samples, int x, int y) {
    vec3 sum(0);
    for (int row = y * samples; row < (y + 1) * samples; ++row) {
        for (int column = x * samples; column < (x + 1) * samples; ++column) {
            sum += lens ? lens->colorAt(column, row) : film.at(column, row);
        }
    }
    return sum;
}

/// `rounding` is added to each code before it is truncated.
glm::u8vec4 encodeOpaquePixel(const SrgbEncoder& encoder, vec3 sum, float gain, float rounding) {
    glm::u8vec4 pixel(UINT8_MAX);
    for (int channel = 0; channel < 3; ++channel) {
        // The comparison also turns a NaN into 0.
        const float light = sum[channel] > 0 ? std::min(sum[channel] * gain, 1.0F) : 0;
        pixel[channel] = static_cast<std::uint8_t>(encoder.codeOf(light) + rounding);
    }
    return pixel;
}

/// A little noise in the rounding keeps dark skies from banding.
float ditheredRounding(int x, int y) { return Random(y, static_cast<std::uint32_t>(x)).unit(0) * 0.6F + 0.2F; }

}  // namespace

void forEachRow(int height, const std::function<void(int)>& paint) {
    constexpr std::size_t rowsPerTask = 8;
    const auto paintRow = [&](std::size_t y) { paint(static_cast<int>(y)); };
    parallelFor(static_cast<std::size_t>(height), paintRow, rowsPerTask);
}

formats::Pixels8 develop(const Film& film, const Settings& settings, FilmContent content) {
    static const SrgbEncoder encoder;
    const bool isLight = content == FilmContent::Light;
    std::optional<Lens> lens;
    if (isLight) {
        lens.emplace(film, settings);
    }

    const auto samples = static_cast<int>(settings.samples);
    Grid<glm::u8vec4> picture(film.width / samples, film.height / samples);
    forEachRow(picture.height, [&](int y) {
        const bool isScanline = isLight && y % 3 == 2;
        const float brightness = isScanline ? 1 - settings.scanlines : 1;
        const float gain = brightness / static_cast<float>(samples * samples);
        for (int x = 0; x < picture.width; ++x) {
            const vec3 sum = sumFilmSamples(film, lens, samples, x, y);
            const float rounding = isLight ? ditheredRounding(x, y) : 0.5F;
            picture.at(x, y) = encodeOpaquePixel(encoder, sum, gain, rounding);
        }
    });

    const std::uint8_t* bytes = &picture.pixels[0].x;
    return {.width = static_cast<std::size_t>(picture.width),
            .height = static_cast<std::size_t>(picture.height),
            .rgba = {bytes, bytes + picture.pixels.size() * 4}};
}

}  // namespace kiln::preview
