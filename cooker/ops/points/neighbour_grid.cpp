#include "ops/points/neighbour_grid.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "math/random.h"

namespace kiln {
namespace {

/// The coordinate is a whole number held in a double, because it may be too large for any integer type.
std::uint32_t hashCellCoordinate(unsigned axis, double coordinate) {
    // Adding zero gives -0 the same bits as +0.
    const auto bits = std::bit_cast<std::uint64_t>(coordinate + 0.0);
    const auto lowWord = static_cast<std::uint32_t>(bits);
    const auto highWord = static_cast<std::uint32_t>(bits >> 32U);
    return mixHash(mixHash(axis, lowWord), highWord);
}

}  // namespace

NeighbourGrid::NeighbourGrid(float distance, std::size_t mostPoints)
    : distance_(distance), buckets_(std::bit_ceil(mostPoints * 2), noEntry) {}

std::array<std::size_t, 8> NeighbourGrid::bucketsNear(vec3 point) const {
    // Cells are twice the distance wide, so on each axis a near point lies in the same cell or the nearer neighbour.
    const double cellWidth = 2.0 * distance_;
    const std::size_t bucketMask = buckets_.size() - 1;

    std::array<std::size_t, 8> buckets{};
    for (unsigned axis = 0; axis < 3; ++axis) {
        const double inCells = point[static_cast<int>(axis)] / cellWidth;
        const double ownCell = std::floor(inCells);
        const bool isInLowerHalf = inCells - ownCell < 0.5;
        const double neighbourCell = isInLowerHalf ? ownCell - 1 : ownCell + 1;
        const std::array hashes{hashCellCoordinate(axis, ownCell), hashCellCoordinate(axis, neighbourCell)};

        // The eight cells are numbered with one bit for each axis, which is set for the neighbour.
        for (unsigned cell = 0; cell < buckets.size(); ++cell) {
            const unsigned bit = (cell >> axis) & 1U;
            buckets[cell] ^= hashes[bit] & bucketMask;
        }
    }
    return buckets;
}

void NeighbourGrid::prefetch(std::span<const vec3> points) const {
    std::vector<const std::uint32_t*> heads;
    heads.reserve(points.size() * 8);
    for (const vec3 point : points) {
        for (const std::size_t bucket : bucketsNear(point)) {
            const std::uint32_t* head = &buckets_[bucket];
            __builtin_prefetch(head);
            heads.push_back(head);
        }
    }

    // An empty bucket prefetches the end of the entries, which is harmless and cheaper than a branch.
    for (const std::uint32_t* head : heads) {
        const std::size_t entry = std::min<std::size_t>(*head, entries_.size());
        __builtin_prefetch(entries_.data() + entry);
    }
}

std::optional<vec3> NeighbourGrid::addUnlessNear(vec3 point) {
    const std::array<std::size_t, 8> nearBuckets = bucketsNear(point);
    std::uint32_t earliest = noEntry;
    for (const std::size_t bucket : nearBuckets) {
        for (std::uint32_t entry = buckets_[bucket]; entry != noEntry; entry = entries_[entry].next) {
            if (glm::distance(entries_[entry].point, point) <= distance_) {
                earliest = std::min(earliest, entry);
            }
        }
    }
    if (earliest != noEntry) {
        return entries_[earliest].point;
    }

    const auto newEntry = static_cast<std::uint32_t>(entries_.size());
    std::uint32_t& head = buckets_.edit()[nearBuckets[0]];
    entries_.push_back({.point = point, .next = head});
    head = newEntry;
    return std::nullopt;
}

}  // namespace kiln
