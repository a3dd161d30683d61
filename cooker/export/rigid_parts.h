// Finds the rigid motion in meshes that seem to deform.
#pragma once

#include "export/movers.h"

namespace kiln::exports {

/// Replaces each piece whose parts only move, turn and grow with a mover for each part. A pose for each frame is far
/// smaller than a form for each frame.
std::vector<Mover> withRigidParts(std::vector<Mover> movers);

}  // namespace kiln::exports
