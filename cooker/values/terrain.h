#pragma once

#include "values/attributes.h"

namespace kiln {

/// A centred grid of heights and other layers, row by row along X from the corner at -X, -Z.
struct Terrain {
    std::size_t columns = 0;  ///< Of samples, with the margin.
    std::size_t rows = 0;
    double cell = 1;
    std::size_t margin = 0;  ///< Cells on each side that only give the others their neighbours.
    Attributes layers;       ///< It always has `height`.

    vec2 placeOf(std::size_t sample) const {
        const auto centred = [&](std::size_t step, std::size_t count) {
            return (static_cast<double>(step) - static_cast<double>(count - 1) / 2) * cell;
        };
        return {centred(sample % columns, columns), centred(sample / columns, rows)};
    }
    /// The samples around a place, as `terrain.mesh` joins them. Outside the grid, those of the nearest place on it.
    Blend at(vec2 place) const;

    /// A layer that it holds, or else one of `derivedLayers`, or else a standard attribute's default.
    Column layer(std::string_view name) const;
    Terrain withoutMargin() const;
};

using TerrainPtr = std::shared_ptr<const Terrain>;

/// What can be worked out from the heights: `position`, `normal`, `uv`, `slope`, `curvature` and `flow`.
const std::map<std::string, Type, std::less<>>& derivedLayers();

}  // namespace kiln
