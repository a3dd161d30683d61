#pragma once

#include "values/geometry.h"

namespace kiln {

enum class EdgeKind : std::uint8_t { Border, Sharp, All };

/// Chains the chosen edges into paths, which end where other than two of them meet. `Sharp` takes borders too, and
/// edges whose faces meet at more than `degrees`.
Paths pathsFromEdges(const Mesh& mesh, EdgeKind kind, float degrees);

}  // namespace kiln
