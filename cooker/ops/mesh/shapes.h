// Primitive meshes. They are centred on the origin, stand along Y and face outward.
#pragma once

#include "values/geometry.h"

namespace kiln {

Mesh makeGrid(vec2 size, std::size_t columns, std::size_t rows);
Mesh makeCube(vec3 size);
/// Edges are rounded with `segments` steps on each side of their middle; 0 cuts them flat.
Mesh makeBevelledBox(vec3 size, float bevel, std::size_t segments);
Mesh makeSphere(float radius, std::size_t segments, std::size_t rings);
Mesh makeOctahedron(float radius, int subdivisions);
/// A cylinder, a cone or anything between.
Mesh makeFrustum(float bottomRadius, float topRadius, float height, std::size_t segments, std::size_t rings, bool caps);
Mesh makeTorus(float radius, float tubeRadius, std::size_t segments, std::size_t sides);
Mesh makeDisc(float radius, float innerRadius, std::size_t segments, std::size_t rings);

}  // namespace kiln
