#pragma once

#include "values/geometry.h"

namespace kiln {

/// Moves `position`, turns and scales `velocity` and `tail`, and carries `normal` by the inverse transpose.
/// A mirror flips the winding, so that faces still look outward.
Mesh transformed(Mesh mesh, const Affine& affine);

/// As above for every part. `rotation` turns too. Instances that the pose would shear get one more level of nesting.
Geometry transformed(Geometry geometry, const Pose& pose);

Mesh flipped(Mesh mesh);

}  // namespace kiln
