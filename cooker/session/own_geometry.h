// Converts between Kiln's geometry and the plain arrays that a program's own ops see.
#pragma once

#include "kiln/session/own_node.h"
#include "values/geometry.h"

namespace kiln {

/// The geometry's mesh, with any instances made real.
Mesh wholeMeshOf(const Geometry& geometry);

OwnGeometry toOwnGeometry(const Geometry& geometry, OwnNode::Kind kind);

/// These two throw CookError unless the arrays fit together and every number is finite.
Attributes pointsFromOwn(const OwnGeometry& own);
Mesh meshFromOwn(const OwnGeometry& own, std::vector<MaterialRef> materials);

}  // namespace kiln
