// Making paths from a mesh's edges.
#pragma once

#include "values/geometry.h"

namespace kiln {

enum class EdgeKind : std::uint8_t { Border, Sharp, All };

/// Chains the chosen edges into paths. A path goes on wherever exactly two of them meet. `Sharp` takes borders, and
/// edges whose faces meet at more than `degrees`.
Paths pathsFromEdges(const Mesh& mesh, EdgeKind kind, float degrees);

}  // namespace kiln
