// A spatial hash table that keeps points apart.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "math/geometry.h"
#include "values/array.h"

namespace kiln {

/// A growing set of points, no two of which are within a distance of each other.
class NeighbourGrid {
public:
    NeighbourGrid(float distance, std::size_t mostPoints);

    /// Returns the earliest point that is within the distance; if there is none, it adds this one.
    std::optional<vec3> addUnlessNear(vec3 point);

    /// Starts loading the memory that these points will need. Scattered points would otherwise each miss the cache.
    void prefetch(std::span<const vec3> points) const;

private:
    static constexpr std::uint32_t noEntry = UINT32_MAX;

    /// Each bucket is a linked list of entries.
    struct Entry {
        vec3 point;
        std::uint32_t next;
    };

    /// The buckets of the eight cells that may hold points near this one. The first is the point's own.
    std::array<std::size_t, 8> bucketsNear(vec3 point) const;

    float distance_;
    Indices buckets_;  ///< The first entry of each bucket. Their number is a power of two.
    std::vector<Entry> entries_;
};

}  // namespace kiln
