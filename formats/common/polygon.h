// Triangulates polygons by ear clipping.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace kiln::formats {

/// Cuts a roughly flat polygon, convex or not, into triangles that wind as it does. Returns three corner numbers for
/// each. A polygon that crosses itself still gives as many triangles, but they may overlap.
std::vector<std::uint32_t> triangulatePolygon(std::span<const std::array<float, 3>> corners);

}  // namespace kiln::formats
