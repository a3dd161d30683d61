// Writes points as PLY files.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "kiln/runtime/frame.h"

namespace kiln::formats {

/// Returns a binary PLY file. The column `position` becomes the properties x, y and z, `normal` becomes nx, ny and nz,
/// and any other vector becomes `name_x` and so on. `srgb` has four bytes for each point, or is empty if the points
/// have no `color`.
std::string writePly(const runtime::Table& points, std::span<const std::uint8_t> srgb);

}  // namespace kiln::formats
