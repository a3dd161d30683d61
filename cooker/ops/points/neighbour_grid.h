#pragma once

#include <optional>

#include "math/geometry.h"
#include "values/array.h"

namespace kiln {

/// A growing set of points, no two of which are within a distance of each other.
class NeighbourGrid {
public:
    NeighbourGrid(float distance, std::size_t mostPoints);

    /// Returns the earliest point that is within the distance; if there is none, it adds this one.
    std::optional<vec3> addUnlessNear(vec3 point);

private:
    struct Entry {
        vec3 point;
        std::uint32_t next;
    };

    std::size_t bucketOf(glm::dvec3 cell) const;

    float distance_;
    Indices buckets_;
    std::vector<Entry> entries_;
};

}  // namespace kiln
