#include "ops/points/neighbour_grid.h"

#include <bit>

#include "math/random.h"

namespace kiln {
namespace {

constexpr std::uint32_t none = UINT32_MAX;

}  // namespace

NeighbourGrid::NeighbourGrid(float distance, std::size_t mostPoints)
    : distance_(distance), buckets_(std::bit_ceil(mostPoints * 2), none) {}

std::array<std::size_t, 8> NeighbourGrid::bucketsNear(vec3 point) const {
    // Cells are twice the distance wide, so whatever is near lies in one of eight.
    std::array<std::size_t, 8> buckets{};
    for (unsigned axis = 0; axis < 3; ++axis) {
        const auto hashOf = [&](double cell) {
            const auto bits = std::bit_cast<std::uint64_t>(cell + 0.0);
            return mixHash(mixHash(axis, static_cast<std::uint32_t>(bits)), static_cast<std::uint32_t>(bits >> 32U));
        };
        const double place = point[static_cast<int>(axis)] / (2.0 * distance_);
        const double own = std::floor(place);
        const std::array hashes{hashOf(own), hashOf(place - own < 0.5 ? own - 1 : own + 1)};
        for (unsigned corner = 0; corner < 8; ++corner) {
            buckets[corner] ^= hashes[corner >> axis & 1U] & (buckets_.size() - 1);
        }
    }
    return buckets;
}

void NeighbourGrid::prefetch(std::span<const vec3> points) const {
    std::vector<const std::uint32_t*> firsts;
    firsts.reserve(points.size() * 8);
    for (const vec3 point : points) {
        for (const std::size_t bucket : bucketsNear(point)) {
            __builtin_prefetch(firsts.emplace_back(&buckets_[bucket]));
        }
    }
    for (const std::uint32_t* first : firsts) {
        __builtin_prefetch(entries_.data() + std::min<std::size_t>(*first, entries_.size()));
    }
}

std::optional<vec3> NeighbourGrid::addUnlessNear(vec3 point) {
    const auto near = bucketsNear(point);
    std::uint32_t earliest = none;
    for (const std::size_t bucket : near) {
        for (std::uint32_t at = buckets_[bucket]; at != none; at = entries_[at].next) {
            earliest = glm::distance(entries_[at].point, point) <= distance_ ? std::min(earliest, at) : earliest;
        }
    }
    if (earliest != none) {
        return entries_[earliest].point;
    }
    entries_.push_back({point, std::exchange(buckets_.edit()[near[0]], static_cast<std::uint32_t>(entries_.size()))});
    return std::nullopt;
}

}  // namespace kiln
