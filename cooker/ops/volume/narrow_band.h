// The steps that the level set operations share. A level set holds true distances only in a band around its surface.
#pragma once

#include "ops/volume/level_set.h"

namespace kiln {

/// How far the band of a finished level set reaches to each side of the surface.
constexpr float levelSetBandCells = 3;

/// Clamps the distances to the surface's band, and drops the bricks that the surface does not come near.
Volume trimmedToBand(const std::vector<ivec3>& bricks, Column distances, float cell, Surface surface);

/// The parts must all have one cell size and origin.
Volume combinedOnOneGrid(std::span<const Volume> parts, Boolean mode, float blend, Surface surface);

/// Measures the distances to a mesh out to the surface's band. Cavities in the mesh stay hollow.
Volume measuredFromMesh(const Mesh& mesh, float cell, const Surface& surface);

/// The level set with true distances out to `band`, on the grid of that cell size whose origin is 0. It is measured
/// anew from its surface unless it is like that already.
Volume withBandWidened(const Volume& levelSet, float cell, float band);

}  // namespace kiln
