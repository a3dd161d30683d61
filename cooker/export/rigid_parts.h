#pragma once

#include "export/movers.h"

namespace kiln::exports {

/// A piece whose parts only move, turn and grow becomes a mover for each part, which is far smaller than a form for
/// each frame.
std::vector<Mover> withRigidParts(std::vector<Mover> movers);

}  // namespace kiln::exports
