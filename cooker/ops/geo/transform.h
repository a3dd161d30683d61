// Moving, turning, scaling and flipping geometry.
#pragma once

#include "values/geometry.h"

namespace kiln {

/// Moves `position`, turns and scales `velocity` and `tail`, and carries `normal` by the inverse transpose.
/// A mirror flips the winding, so that faces still look outward.
Mesh transformed(Mesh mesh, const Affine& affine);

/// Transforms every part in the same way, and turns `rotation` too. An instance that the pose would shear keeps its own
/// rotation in a nested shape.
Geometry transformed(Geometry geometry, const Pose& pose);

/// Reverses the winding alone.
Mesh flipped(Mesh mesh);
/// Reverses the winding and the normals.
Mesh insideOut(Mesh mesh);

}  // namespace kiln
