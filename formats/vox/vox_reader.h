// MagicaVoxel files.
#pragma once

#include <span>

#include "kiln/runtime/voxels.h"

namespace kiln::formats {

struct VoxColor {
    std::array<std::uint8_t, 4> srgb{};
    float glow = 0;
};

/// Turned so that +Y is up: the file's (x, y, z) is (x, z, -y).
struct VoxScene {
    runtime::CellBox box;  ///< Around the models of every frame, empty cells too.
    std::vector<runtime::Voxel> voxels;
    std::array<VoxColor, 256> palette{};
};

/// The scene as it stands in a frame, which wraps. In a file without a scene, each model is a frame.
/// Throws FormatError.
VoxScene readVox(std::span<const std::byte> file, std::int32_t frame);

}  // namespace kiln::formats
