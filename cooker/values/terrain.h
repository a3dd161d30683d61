// Terrains, and the layers that can be derived from their heights.
#pragma once

#include "values/attributes.h"

namespace kiln {

/// A centred grid of heights and other layers, row by row along X from the corner at -X, -Z.
struct Terrain {
    // These count samples, including those of the margin.
    std::size_t columns = 0;
    std::size_t rows = 0;
    double cell = 1;
    std::size_t margin = 0;  ///< This many cells on each side exist only as neighbours for the others.
    Attributes layers;       ///< There is always a `height` layer.

    /// Returns the X and Z of a sample.
    vec2 placeOf(std::size_t sample) const {
        const std::size_t column = sample % columns;
        const std::size_t row = sample / columns;
        const double middleColumn = static_cast<double>(columns - 1) / 2;
        const double middleRow = static_cast<double>(rows - 1) / 2;
        const double x = (static_cast<double>(column) - middleColumn) * cell;
        const double z = (static_cast<double>(row) - middleRow) * cell;
        return {x, z};
    }

    /// Returns the triangle of samples around a place, as `terrain.mesh` joins them. A place outside the grid counts as
    /// the nearest place on it.
    Blend at(vec2 place) const;

    /// Returns a layer that the terrain holds, else one of `derivedLayers`, else a standard attribute's default.
    Column layer(std::string_view name) const;
    Terrain withoutMargin() const;
};

using TerrainPtr = std::shared_ptr<const Terrain>;

/// Lists the layers that are worked out from the heights: `position`, `normal`, `uv`, `slope`, `curvature` and `flow`.
const std::map<std::string, Type, std::less<>>& derivedLayers();

}  // namespace kiln
