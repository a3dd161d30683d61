// Hydraulic and thermal erosion of a terrain.
#pragma once

#include <functional>

#include "values/terrain.h"

namespace kiln {

struct Erosion {
    std::size_t steps = 0;
    float strength = 1;
    float talus = 1;  ///< The steepest slope that stands, as rise over run.
    std::int32_t seed = 0;
    std::function<void()> betweenSteps;  ///< If set, it may throw to stop the erosion.
};

/// Rain runs one cell a step, cuts where it can carry more and lays down what it cannot, while steep slopes slump.
/// Writes `flow` (square metres drained), `sediment` (metres laid down) and `washed_off` (metres that left the grid
/// from each edge sample). Heights and `washed_off` add up to what the heights were.
Terrain eroded(Terrain terrain, const Erosion& erosion);

}  // namespace kiln
