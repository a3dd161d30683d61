// Keeps ids apart when the elements of several sources come together.
#pragma once

#include "values/attributes.h"

namespace kiln {

/// How sources share the ids: each source has one of `laneCount` lanes.
struct Interleaving {
    std::uint32_t laneCount = 1;
    bool isAnimated = false;  ///< Other frames may hold other elements, whose ids must stay apart from these too.
};

/// Gives each row the id `id * laneCount + lane`, which wraps at 32 bits. Two rows share a new id only if they shared
/// both id and lane: of those that wrap onto one number, all but one move to unused numbers.
///
/// Which rows meet depends on the frame. So counted ids that are animated do not wait for that: each one that loses
/// bits moves at once, to a number that depends on nothing but its id and its lane.
Column interleavedIds(const Column& ids, std::span<const std::uint32_t> lanes, const Interleaving& interleaving);

/// A stride for `idsInRanges` that need not know the largest id, which may change with time. Multiples of the golden
/// ratio spread so evenly that the ranges meet only once there are about a billion ids in all.
constexpr std::uint32_t strideForAnyIds = 0x9E3779B9;

/// Gives each row the id `key * stride + id`, with the key of its group. Two rows share a new id only if they shared
/// both id and group: of those that wrap onto one number, all but one move to unused numbers.
Column idsInRanges(const Column& ids, std::span<const std::uint32_t> groups, std::span<const std::uint32_t> keyOfGroups,
                   std::uint32_t stride);

/// Moves each id from the row `firstOfOthers` on to an unused number, if a row before `firstOfOthers` has that id.
Column withIdsApart(Column ids, std::size_t firstOfOthers);

}  // namespace kiln
