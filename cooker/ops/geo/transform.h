#pragma once

#include "values/geometry.h"

namespace kiln {

/// Moves `position`, turns and scales `velocity` and `tail`, and carries `normal` by the inverse transpose.
/// A mirror flips the winding, so that faces still look outward.
Mesh transformed(Mesh mesh, const Affine& affine);

/// As above for every part. `rotation` turns too. An instance that the pose would shear keeps its own turn in a nested
/// shape.
Geometry transformed(Geometry geometry, const Pose& pose);

/// Reverses the winding alone.
Mesh flipped(Mesh mesh);
/// Reverses the winding and the normals.
Mesh insideOut(Mesh mesh);

}  // namespace kiln
