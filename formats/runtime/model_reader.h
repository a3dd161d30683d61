#pragma once

#include "kiln/runtime/asset.h"
#include "manifest.h"

namespace kiln::runtime {

/// Points into a GLB's binary chunk without copying it. Throws a Damaged failure if the layout does not fit.
Frame readModel(const FileBytes& glb, const ModelLayout& layout);

/// Throws a Damaged failure unless every index, part and instance of the frame refers to something that exists.
void checkReferences(const Frame& frame, std::size_t materialCount);

}  // namespace kiln::runtime
