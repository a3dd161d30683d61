// Copies points and paths onto points.
#pragma once

#include "values/geometry.h"

namespace kiln {

/// A copy of the source's points and paths for each of `places`, in their order. Attributes pass to the copies as they
/// do in `realize`. Each copy gets ids and strands of its own.
Geometry looseCopiesOn(const Geometry& source, const Attributes& places, bool isSourceAnimated);

}  // namespace kiln
