// One step of erosion in two passes, each of which only gathers from neighbours, so rows can be done in any order.
#pragma once

#include <cstddef>

namespace kiln {

/// Planes of `stride` floats a row, with a ring of fixed cells around the terrain and padding beyond that.
/// A cell shares its water among its lower neighbours by their weights, which grow with the slope and with `pull`.
struct ErosionGrid {
    std::size_t stride = 0;
    float cell = 1;
    float strength = 1;
    float talus = 1;

    float* height = nullptr;
    float* water = nullptr;  ///< The water that a cell hands on for each unit of a neighbour's weight.
    float* load = nullptr;   ///< The sediment that it hands on likewise. A pit holds the negative of what stays in it.
    float* nextHeight = nullptr;
    float* carried = nullptr;  ///< All the sediment in a cell's water.
    float* flow = nullptr;     ///< All the water in a cell, counted in cells of rain.
    float* laid = nullptr;     ///< The depth of sediment; on the ring, what has left the terrain.
    float* pull = nullptr;     ///< How strongly a cell draws water.
    float* inside = nullptr;   ///< 1 on the terrain, else 0.
};

// Both passes work on the cells from `first` up to `last`, which must be whole rows.

/// Takes in water and sediment from higher neighbours, and writes `nextHeight`, `flow`, `carried` and `laid`.
void gatherAndErode(const ErosionGrid& grid, std::size_t first, std::size_t last);
/// Divides `flow` and `carried` by the lower neighbours' total weight, and writes that as `water` and `load`.
void shareOut(const ErosionGrid& grid, std::size_t first, std::size_t last);

}  // namespace kiln
