// Finds the points that a camera must see in order to see all of a layer.
#pragma once

#include "preview/drawers.h"

namespace kiln::preview {

/// Returns points of the layer itself where that is cheap, since they frame a round or slanted thing much more tightly
/// than its box does. Otherwise it returns the corners of the box, and for an empty layer nothing.
std::vector<vec3> outlineOf(const Layer& layer);

}  // namespace kiln::preview
