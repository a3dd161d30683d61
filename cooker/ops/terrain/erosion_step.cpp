#include "ops/terrain/erosion_step.h"

#include <initializer_list>

#include "math/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/terrain/erosion_step.cpp"
#include <hwy/foreach_target.h>
// This header must come after foreach_target.h.
#include "math/portable-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

/// One over the distance to a neighbour, in cells.
constexpr float straightNearness = 1;
constexpr float diagonalNearness = 0.70710678F;

/// The index is read as signed, because the first cell has a neighbour at -1, in the plane's margin.
HWY_INLINE Floats loadPlane(const float* plane, std::size_t index) {
    return hn::LoadU(FloatTag(), plane + static_cast<std::ptrdiff_t>(index));
}

HWY_INLINE void storePlane(float* plane, std::size_t index, Floats values) {
    hn::StoreU(values, FloatTag(), plane + index);
}

HWY_INLINE Floats positivePart(Floats x) { return larger(x, splat(0)); }
/// How far each lane is below zero.
HWY_INLINE Floats negativePart(Floats x) { return positivePart(splat(0) - x); }

/// The slope's factor in a lower neighbour's weight. Cubing it makes streams join.
HWY_INLINE Floats weightOfFall(Floats fall) {
    constexpr float leastFall = 1e-6F;
    constexpr float mostFall = 1e6F;
    const Floats limited = smaller(fall, splat(mostFall));
    return hn::IfThenElseZero(limited > splat(leastFall), limited * limited * limited);
}

/// What a cell gathers from its eight neighbours. Falls and rises are measured over one cell's width.
struct ErosionNeighbourhood {
    Floats water;
    Floats load;
    Floats steepestFall;
    Floats steepestRise;
    Floats slump;

    HWY_INLINE void add(const ErosionGrid& grid, std::size_t neighbour, float nearness, Floats ownHeight) {
        const Floats rise = (loadPlane(grid.height, neighbour) - ownHeight) * splat(nearness);
        const Floats weight = weightOfFall(rise);
        water = water + weight * loadPlane(grid.water, neighbour);
        load = load + weight * positivePart(loadPlane(grid.load, neighbour));
        steepestFall = larger(splat(0) - rise, steepestFall);
        steepestRise = larger(rise, steepestRise);

        // Even a slope that stands creeps a little, which keeps single cells from standing out.
        constexpr float shareThatStands = 0.955F;
        const float steepestStanding = grid.talus * grid.cell;
        const Floats standing = clamped(rise, -steepestStanding, steepestStanding) * splat(shareThatStands);
        slump = slump + (rise - standing) * loadPlane(grid.inside, neighbour);
    }
};

HWY_INLINE ErosionNeighbourhood gatherNeighbourhood(const ErosionGrid& grid, std::size_t index, Floats height) {
    const Floats zero = splat(0);
    ErosionNeighbourhood around{.water = zero, .load = zero, .steepestFall = zero, .steepestRise = zero, .slump = zero};
    for (const std::size_t step : {std::size_t{1}, grid.stride}) {
        around.add(grid, index - step, straightNearness, height);
        around.add(grid, index + step, straightNearness, height);
    }
    for (const std::size_t step : {grid.stride - 1, grid.stride + 1}) {
        around.add(grid, index - step, diagonalNearness, height);
        around.add(grid, index + step, diagonalNearness, height);
    }
    return around;
}

/// How much sediment the water can carry, which grows with the water and with the slope.
HWY_INLINE Floats sedimentCapacity(const ErosionGrid& grid, Floats water, Floats steepestFall) {
    const Floats smallStream = (water - splat(1)) * splat(0.03F);
    const Floats largeStream = hn::Sqrt(water) * splat(0.3F);
    const Floats unlimited = smaller(smallStream, largeStream) * steepestFall;

    // The ceiling keeps any one cell's load small enough to lay down.
    const Floats ceiling = splat(2.5F * grid.cell);
    return smaller(unlimited, ceiling) * splat(grid.strength);
}

/// A cell cuts only part of the way to its lowest neighbour, which keeps any run stable.
HWY_INLINE Floats depthCut(Floats spareCapacity, Floats steepestFall) {
    constexpr float cutRate = 0.08F;
    constexpr float mostShareOfFall = 0.12F;
    return smaller(spareCapacity * splat(cutRate), steepestFall * splat(mostShareOfFall));
}

/// A cell rises only part of the way to its highest neighbour, plus a little that lets it settle on level ground.
HWY_INLINE Floats depthLaid(Floats excessLoad, Floats steepestRise) {
    constexpr float settleRate = 0.15F;
    constexpr float mostShareOfRise = 0.12F;
    constexpr float leastSettleRate = 0.06F;
    const Floats limit = steepestRise * splat(mostShareOfRise) + excessLoad * splat(leastSettleRate);
    return smaller(excessLoad * splat(settleRate), limit);
}

HWY_INLINE Floats weightOfNeighbour(const ErosionGrid& grid, std::size_t neighbour, float nearness, Floats ownHeight) {
    const Floats fall = (ownHeight - loadPlane(grid.height, neighbour)) * splat(nearness);
    return weightOfFall(fall) * loadPlane(grid.pull, neighbour);
}

HWY_INLINE Floats totalNeighbourWeight(const ErosionGrid& grid, std::size_t index) {
    const Floats height = loadPlane(grid.height, index);
    Floats total = splat(0);
    for (const std::size_t step : {std::size_t{1}, grid.stride}) {
        total = total + weightOfNeighbour(grid, index - step, straightNearness, height);
        total = total + weightOfNeighbour(grid, index + step, straightNearness, height);
    }
    for (const std::size_t step : {grid.stride - 1, grid.stride + 1}) {
        total = total + weightOfNeighbour(grid, index - step, diagonalNearness, height);
        total = total + weightOfNeighbour(grid, index + step, diagonalNearness, height);
    }
    return total;
}

}  // namespace

void gatherAndErodeRows(const ErosionGrid& sharedGrid, std::size_t first, std::size_t last) {
    constexpr float shareNotEvaporated = 0.995F;
    constexpr float rainPerCell = 1;
    constexpr float slumpRate = 0.05F;

    // The compiler need not reload a local copy after each store.
    const ErosionGrid grid = sharedGrid;
    for (std::size_t index = first; index < last; index += hn::Lanes(FloatTag())) {
        const Floats height = loadPlane(grid.height, index);
        const ErosionNeighbourhood around = gatherNeighbourhood(grid, index, height);

        const Floats pull = loadPlane(grid.pull, index);
        const Floats water = around.water * pull * splat(shareNotEvaporated) + splat(rainPerCell);
        const Floats loadKeptInPit = negativePart(loadPlane(grid.load, index));
        const Floats load = around.load * pull + loadKeptInPit;

        const Floats spareCapacity = sedimentCapacity(grid, water, around.steepestFall) - load;
        const Floats cut = depthCut(positivePart(spareCapacity), around.steepestFall);
        const Floats laid = depthLaid(negativePart(spareCapacity), around.steepestRise);

        // A cell of the ring keeps its height and catches all the sediment that reaches it.
        const Floats inside = loadPlane(grid.inside, index);
        const Floats change = (laid - cut + around.slump * splat(slumpRate)) * inside;
        const Floats caughtByRing = load * (splat(1) - inside);
        const Floats sediment = positivePart(loadPlane(grid.laid, index) + change + caughtByRing);

        storePlane(grid.nextHeight, index, height + change);
        storePlane(grid.flow, index, water * inside);
        storePlane(grid.carried, index, (load + cut - laid) * inside);
        storePlane(grid.laid, index, sediment);
    }
}

void shareOutRows(const ErosionGrid& sharedGrid, std::size_t first, std::size_t last) {
    // The compiler need not reload a local copy after each store.
    const ErosionGrid grid = sharedGrid;
    for (std::size_t index = first; index < last; index += hn::Lanes(FloatTag())) {
        const Floats totalWeight = totalNeighbourWeight(grid, index);
        const Floats perWeight = quotient(splat(1), totalWeight);
        const auto drains = totalWeight > splat(0);

        const Floats carried = loadPlane(grid.carried, index);
        storePlane(grid.water, index, loadPlane(grid.flow, index) * perWeight);
        storePlane(grid.load, index, hn::IfThenElse(drains, carried * perWeight, splat(0) - carried));
    }
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

void gatherAndErode(const ErosionGrid& grid, std::size_t first, std::size_t last) {
    KILN_DISPATCH(gatherAndErodeRows)(grid, first, last);
}

void shareOut(const ErosionGrid& grid, std::size_t first, std::size_t last) {
    KILN_DISPATCH(shareOutRows)(grid, first, last);
}

}  // namespace kiln
#endif
