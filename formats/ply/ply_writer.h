#pragma once

#include "kiln/runtime/frame.h"

namespace kiln::formats {

/// A binary PLY. `position` is x, y and z, `normal` nx, ny and nz, and another vector `name_x` and so on. `srgb` has
/// four bytes for each point, or none.
std::string writePly(const runtime::Table& points, std::span<const std::uint8_t> srgb);

}  // namespace kiln::formats
