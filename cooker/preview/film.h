#pragma once

#include <algorithm>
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
    /// Outside the grid, the nearest pixel within it.
    const Pixel& near(int x, int y) const { return at(std::clamp(x, 0, width - 1), std::clamp(y, 0, height - 1)); }
    std::size_t indexOf(int x, int y) const {
        return static_cast<std::size_t>(y) * static_cast<std::size_t>(width) + static_cast<std::size_t>(x);
    }

    int width;
    int height;
    std::vector<Pixel> pixels;
};

/// Linear light of any strength.
using Film = Grid<vec3>;

/// Calls `paint(y)` for each row, on all threads.
void forEachRow(int height, const std::function<void(int)>& paint);

/// Exposure, bloom, lens effects, tone mapping and sRGB, at `1 / settings.samples` of the film's size.
/// Unless `isLight`, the colours are only encoded.
formats::Pixels8 develop(const Film& film, const Settings& settings, bool isLight);

}  // namespace kiln::preview
