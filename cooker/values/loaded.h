// What the loader returns, as values again.
#pragma once

#include "kiln/runtime/frame.h"
#include "values/volume.h"

namespace kiln {

Attributes attributesIn(const runtime::Table& table);
Voxels voxelsIn(const runtime::Output& output, const runtime::Frame& frame);
Volume volumeIn(const runtime::Output& output, const runtime::Frame& frame);

}  // namespace kiln
