#pragma once

#include "values/geometry.h"

namespace kiln {

/// The points of some geometry, and then those of its paths.
Attributes loosePoints(const Geometry& geometry);

/// A point for each distinct position of the mesh, each loose point and each instance, with ids from 0.
Attributes pointsOf(const Geometry& geometry);

/// Puts a shape on each point. `choices` wrap around the shapes.
Instances instanceOn(const Attributes& points, std::vector<GeometryPtr> shapes, const Words& choices);

/// The geometry's mesh and all its instances as one mesh. An instance's `color` multiplies that of its vertices, and
/// they take its other attributes where they have none of that name, but for its placement and its `id`.
Mesh realize(const Geometry& geometry);
/// As `realize`, but only its finest level of detail: what other things stand on, meet or are measured against.
Mesh surfaceOf(const Geometry& geometry);

}  // namespace kiln
