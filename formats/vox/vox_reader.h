// Reads MagicaVoxel files.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "kiln/runtime/voxels.h"

namespace kiln::formats {

struct VoxColor {
    std::array<std::uint8_t, 4> srgb{};
    float glow = 0;
};

/// The scene is turned so that +Y is up: the file's (x, y, z) becomes (x, z, -y).
struct VoxScene {
    runtime::CellBox box;  ///< Encloses the models of every frame, with their empty cells.
    std::vector<runtime::Voxel> voxels;
    std::array<VoxColor, 256> palette{};
};

/// Reads the scene as it stands in one frame. Frame numbers wrap around at the end of the animation. In a file without
/// a scene graph, each model is a frame. Throws FormatError.
VoxScene readVox(std::span<const std::byte> file, std::int32_t frame);

}  // namespace kiln::formats
