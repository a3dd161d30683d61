// Gives equal coordinates equal bits.
#pragma once

#include "math/geometry.h"

namespace kiln {

/// Adding zero turns -0 into +0, and leaves every other number as it is.
inline float withoutNegativeZeros(float value) { return value + 0.0F; }
inline vec3 withoutNegativeZeros(vec3 vector) { return vector + 0.0F; }
inline vec4 withoutNegativeZeros(vec4 vector) { return vector + 0.0F; }

}  // namespace kiln
