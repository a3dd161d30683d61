// Flat outlines, which sweeps, lathes and fills make surfaces from.
#pragma once

#include "values/geometry.h"

namespace kiln {

struct FlatProfile {
    std::vector<vec2> points;   ///< A closed profile repeats its first point at the end.
    std::vector<float> shares;  ///< How far along the profile each point is, from 0 to 1.
    bool closed = false;

    /// Twice the enclosed area, which is positive if the profile runs counter-clockwise.
    float winding() const;
    void reverse();
};

/// One profile for each path that has a segment. Throws CookError unless the paths lie in XY or in XZ.
std::vector<FlatProfile> flatProfilesOf(const Paths& paths);

/// How far along a path each point is, from 0 to 1. A closed path has one more entry, for its return to the start.
std::vector<float> sharesAlongPath(const Attributes& points, const Path& path);

/// Returns three corner numbers for each triangle.
std::vector<std::uint32_t> triangulateOutline(const std::vector<vec3>& outline);

}  // namespace kiln
