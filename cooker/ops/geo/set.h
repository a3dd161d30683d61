// Running per-element code on geometry.
#pragma once

#include "expr/code.h"

namespace kiln {

/// Runs code on the vertices, points, path points and instances of some geometry.
Geometry runCode(Geometry geometry, const Code& code);

}  // namespace kiln
