// Grids of pixels, and how a film of light is developed into a picture.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "image/image_file.h"
#include "preview/settings.h"

namespace kiln::preview {

template <class Pixel>
struct Grid {
    Grid(int columns, int rows, Pixel fill = Pixel())
        : width(columns),
          height(rows),
          pixels(static_cast<std::size_t>(columns) * static_cast<std::size_t>(rows), fill) {}

    Pixel& at(int x, int y) { return pixels[indexOf(x, y)]; }
    const Pixel& at(int x, int y) const { return pixels[indexOf(x, y)]; }
    /// Like `at`, but a place outside the grid gives the nearest pixel within it.
    const Pixel& near(int x, int y) const { return at(std::clamp(x, 0, width - 1), std::clamp(y, 0, height - 1)); }
    std::size_t indexOf(int x, int y) const {
        return static_cast<std::size_t>(y) * static_cast<std::size_t>(width) + static_cast<std::size_t>(x);
    }

    int width;
    int height;
    std::vector<Pixel> pixels;
};

/// A film holds linear light of any strength.
using Film = Grid<vec3>;

enum class FilmContent : std::uint8_t { Light, Data };

inline vec2 pixelCentre(int x, int y) { return vec2(x, y) + 0.5F; }

inline float brightestChannel(vec3 color) { return std::max({color.r, color.g, color.b}); }

/// Calls `paint(y)` for each row, on all threads.
void forEachRow(int height, const std::function<void(int)>& paint);

/// Makes an sRGB picture at `1 / settings.samples` of the film's size. Light first gets exposure, bloom, lens effects
/// and tone mapping, and data gets none of them.
formats::Pixels8 develop(const Film& film, const Settings& settings, FilmContent content);

}  // namespace kiln::preview
