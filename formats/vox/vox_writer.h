#pragma once

#include "vox/vox_reader.h"

namespace kiln::formats {

/// A MagicaVoxel scene that `readVox` reads back the same. A grid above 256 a side becomes several models.
std::string writeVox(const runtime::Cell& size, std::size_t frames,
                     const std::function<std::vector<runtime::Voxel>(std::size_t)>& voxelsAt,
                     const std::array<VoxColor, 256>& palette);

}  // namespace kiln::formats
