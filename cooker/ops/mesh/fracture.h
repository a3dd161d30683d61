// Breaking a convex mesh into Voronoi pieces.
#pragma once

#include <functional>

#include "values/geometry.h"

namespace kiln {

/// Evenly distributed random points inside a convex mesh. A larger count keeps the earlier points.
std::vector<vec3> sitesWithin(const Mesh& solid, std::size_t count, std::int32_t seed);

/// The part of a closed convex mesh that is nearest to each site, as an instance about its own centre of mass, with
/// its `volume`. Cut faces get the `inner` material, if there is one. Throws CookError for any other mesh.
/// `poll`, if set, may throw to stop the work.
Instances fracture(const Mesh& solid, std::span<const vec3> sites, const std::optional<MaterialRef>& inner,
                   const std::function<void()>& poll);

}  // namespace kiln
