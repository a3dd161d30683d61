#pragma once

#include <array>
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
    /// Fetches what these points will need, all at once. Points in no spatial order otherwise wait for memory in turn.
    void prefetch(std::span<const vec3> points) const;

private:
    struct Entry {
        vec3 point;
        std::uint32_t next;
    };

    /// The first is the point's own.
    std::array<std::size_t, 8> bucketsNear(vec3 point) const;

    float distance_;
    Indices buckets_;
    std::vector<Entry> entries_;
};

}  // namespace kiln
