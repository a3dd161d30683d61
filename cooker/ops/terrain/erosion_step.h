// One step of erosion in two passes, each of which only gathers from neighbours, so rows can be done in any order.
#pragma once

#include <cstddef>

namespace kiln {

/// Planes of `stride` floats a row, with a ring of fixed cells around the terrain and padding beyond that.
struct ErosionGrid {
    std::size_t stride = 0;
    float cell = 1;
    float strength = 1;
    float talus = 1;

    float* height = nullptr;
    float* water = nullptr;  ///< What a cell hands on for each unit of a neighbour's weight.
    float* load = nullptr;   ///< Likewise for sediment. In a pit, which has no weights, minus what stays there.
    float* nextHeight = nullptr;
    float* carried = nullptr;  ///< All the sediment in a cell's water.
    float* flow = nullptr;     ///< In cells of rain.
    float* laid = nullptr;     ///< The depth of sediment; on the ring, what has left the terrain.
    float* pull = nullptr;     ///< How strongly a cell draws water.
    float* inside = nullptr;   ///< 1 on the terrain, else 0.
};

/// Both work on the cells from `first` up to `last`, which are whole rows.
void gatherAndErode(const ErosionGrid& grid, std::size_t first, std::size_t last);
void shareOut(const ErosionGrid& grid, std::size_t first, std::size_t last);

}  // namespace kiln
