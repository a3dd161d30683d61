#include "ops/geo/ids.h"

#include <algorithm>
#include <bit>
#include <compare>
#include <set>

#include "math/random.h"

namespace kiln {
namespace {

/// An element that wants an id. Rows with the same `owner` are one element, as the vertices at a seam are.
struct IdClaim {
    std::uint32_t id;
    std::uint64_t owner;
    std::uint32_t row;

    auto operator<=>(const IdClaim&) const = default;
};

/// Finds ids that no claim wants and that it has not given out before.
class UnusedIds {
public:
    /// The claims must be sorted.
    explicit UnusedIds(std::span<const IdClaim> claims) : claims_(claims) {}

    /// The id is a hash of the owner, so that an owner gets the same one in every frame.
    std::uint32_t takeFor(std::uint64_t owner) {
        const Random random(static_cast<std::int32_t>(owner >> 32U), owner);
        std::uint32_t attempt = 0;
        while (isUsed(random.bits(attempt))) {
            ++attempt;
        }
        given_.insert(random.bits(attempt));
        return random.bits(attempt);
    }

private:
    bool isUsed(std::uint32_t id) const {
        return given_.contains(id) || std::ranges::binary_search(claims_, id, {}, &IdClaim::id);
    }

    std::span<const IdClaim> claims_;
    std::set<std::uint32_t> given_;
};

/// Leaves each id to the lowest owner that claims it, and writes unused ids for the other owners.
void settleIdClaims(std::vector<IdClaim> claims, std::uint32_t* ids) {
    if (!std::ranges::is_sorted(claims)) {
        std::sort(claims.begin(), claims.end());
    }
    UnusedIds unused(claims);
    for (std::size_t index = 1; index < claims.size(); ++index) {
        const IdClaim& previous = claims[index - 1];
        const IdClaim& claim = claims[index];
        if (claim.id != previous.id) {
            continue;
        }
        if (claim.owner == previous.owner) {
            ids[claim.row] = ids[previous.row];
        } else {
            ids[claim.row] = unused.takeFor(claim.owner);
        }
    }
}

/// Multiplying by an odd number loses nothing in 32 bits, and each factor of 2 pushes one bit out at the top. This
/// returns those bits.
std::uint32_t idBitsLostByMultiplying(std::uint32_t id, std::uint32_t factor) {
    const auto shift = static_cast<unsigned>(std::countr_zero(factor));
    const std::uint32_t byOddPart = id * (factor >> shift);
    return static_cast<std::uint32_t>((std::uint64_t{byOddPart} << shift) >> 32U);
}

}  // namespace

Column interleavedIds(const Column& ids, std::span<const std::uint32_t> lanes, const Interleaving& interleaving) {
    const std::span<const std::uint32_t> oldIds = ids.components[0].span();
    const std::uint32_t laneCount = interleaving.laneCount;
    const auto unwrappedId = [=](std::size_t row) { return std::uint64_t{oldIds[row]} * laneCount + lanes[row]; };

    Column result = ids;
    result.components[0] = Words(oldIds.size());
    std::uint32_t* newIds = result.components[0].edit();
    std::uint64_t allBits = 0;
    for (std::size_t row = 0; row < oldIds.size(); ++row) {
        const std::uint64_t id = unwrappedId(row);
        newIds[row] = static_cast<std::uint32_t>(id);
        allBits |= id;
    }
    if (allBits <= UINT32_MAX) {
        return result;
    }

    // An odd multiple of the lost bits shows them in the low bits, which are otherwise the same throughout a lane. So
    // no two ids of one lane meet, and they meet those of another lane only by chance.
    const bool movesAtOnce = interleaving.isAnimated && ids.isCounted;
    std::vector<IdClaim> claims;
    claims.reserve(oldIds.size());
    for (std::uint32_t row = 0; row < oldIds.size(); ++row) {
        if (movesAtOnce) {
            newIds[row] += idBitsLostByMultiplying(oldIds[row], laneCount) * hashWordMultiplier;
        }
        claims.push_back({.id = newIds[row], .owner = unwrappedId(row), .row = row});
    }
    settleIdClaims(std::move(claims), newIds);
    return result;
}

Column idsInRanges(const Column& ids, std::span<const std::uint32_t> groups, std::span<const std::uint32_t> keyOfGroups,
                   std::uint32_t stride) {
    const std::span<const std::uint32_t> oldIds = ids.components[0].span();
    Column result = Column::make(Type::Int, oldIds.size());
    std::uint32_t* newIds = result.components[0].edit();
    std::vector<IdClaim> claims;
    claims.reserve(oldIds.size());
    for (std::uint32_t row = 0; row < oldIds.size(); ++row) {
        newIds[row] = keyOfGroups[groups[row]] * stride + oldIds[row];
        claims.push_back({.id = newIds[row], .owner = (std::uint64_t{groups[row]} << 32U) | oldIds[row], .row = row});
    }
    settleIdClaims(std::move(claims), newIds);
    return result;
}

Column withIdsApart(Column ids, std::size_t firstOfOthers) {
    if (firstOfOthers == 0 || firstOfOthers == ids.size()) {
        return ids;
    }

    std::uint32_t* words = ids.components[0].edit();
    std::vector<IdClaim> claims;
    claims.reserve(ids.size());
    for (std::uint32_t row = 0; row < ids.size(); ++row) {
        const std::uint64_t group = row < firstOfOthers ? 0 : 1;
        claims.push_back({.id = words[row], .owner = (group << 32U) | words[row], .row = row});
    }
    settleIdClaims(std::move(claims), words);
    return ids;
}

}  // namespace kiln
