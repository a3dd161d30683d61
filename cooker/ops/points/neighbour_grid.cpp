#include "ops/points/neighbour_grid.h"

#include <bit>

#include "math/random.h"

namespace kiln {
namespace {

constexpr std::uint32_t none = UINT32_MAX;

}  // namespace

NeighbourGrid::NeighbourGrid(float distance, std::size_t mostPoints)
    : distance_(distance), buckets_(std::bit_ceil(mostPoints * 2), none) {}

std::size_t NeighbourGrid::bucketOf(glm::dvec3 cell) const {
    std::uint32_t hash = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const auto bits = std::bit_cast<std::uint64_t>(cell[axis] + 0.0);
        hash = mixHash(hash ^ static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32U));
    }
    return hash & (buckets_.size() - 1);
}

std::optional<vec3> NeighbourGrid::addUnlessNear(vec3 point) {
    // Cells are twice the distance wide, so whatever is near lies in one of eight.
    const glm::dvec3 place = glm::dvec3(point) / (2.0 * distance_);
    const glm::dvec3 low = glm::floor(place - 0.5);
    std::uint32_t earliest = none;
    for (unsigned corner = 0; corner < 8; ++corner) {
        for (std::uint32_t at = buckets_[bucketOf(low + glm::dvec3(corner & 1U, corner >> 1U & 1U, corner >> 2U))];
             at != none; at = entries_[at].next) {
            earliest = glm::distance(entries_[at].point, point) <= distance_ ? std::min(earliest, at) : earliest;
        }
    }
    if (earliest != none) {
        return entries_[earliest].point;
    }
    entries_.push_back({point, std::exchange(buckets_.edit()[bucketOf(glm::floor(place))],
                                             static_cast<std::uint32_t>(entries_.size()))});
    return std::nullopt;
}

}  // namespace kiln
