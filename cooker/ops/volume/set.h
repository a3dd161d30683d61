// Running per-cell code on volumes and voxels.
#pragma once

#include "expr/code.h"

namespace kiln {

/// Runs code on each cell of each brick. Each attribute that it writes becomes a layer. Throws CookError if it writes
/// `position` or anything but floats, or changes a level set.
Volume runCode(Volume volume, const Code& code);
/// Runs code on every cell. Of what it writes only `slot` is kept.
Voxels runCode(Voxels voxels, const Code& code);

/// Throws CookError for a number that is no slot.
std::uint8_t checkedSlot(std::uint32_t slot);

}  // namespace kiln
