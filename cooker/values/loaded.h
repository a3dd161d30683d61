// Turns what the loader returns back into the cooker's values.
#pragma once

#include "kiln/runtime/frame.h"
#include "values/terrain.h"
#include "values/volume.h"

namespace kiln {

Attributes attributesIn(const runtime::Table& table);
Terrain terrainIn(const runtime::Output& output, const runtime::Frame& frame);
Voxels voxelsIn(const runtime::Output& output, const runtime::Frame& frame);
Volume volumeIn(const runtime::Output& output, const runtime::Frame& frame);

}  // namespace kiln
