#include "ops/terrain/erosion_step.h"

#include <array>

#include "math/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/terrain/erosion_step.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h:
#include "math/portable-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

constexpr float diagonal = 0.70710678F;

/// The first cell's neighbour is at -1, in the plane's padding.
HWY_INLINE Floats read(const float* plane, std::size_t index) {
    return hn::LoadU(FloatTag(), plane + static_cast<std::ptrdiff_t>(index));
}
HWY_INLINE void write(float* plane, std::size_t index, Floats values) { hn::StoreU(values, FloatTag(), plane + index); }
HWY_INLINE Floats positive(Floats x) { return larger(x, splat(0)); }

/// How much of a cell's water goes down a slope, beside the pull of the cell below. The cube makes streams join.
HWY_INLINE Floats weightOf(Floats fall) {
    const Floats held = smaller(fall, splat(1e6F));
    return hn::IfThenElseZero(held > splat(1e-6F), held * held * held);
}

/// What a cell finds around it.
struct Surroundings {
    Floats water;
    Floats load;
    Floats steepestFall;  ///< Over one cell's width.
    Floats steepestRise;
    Floats slump;

    HWY_INLINE void add(const ErosionGrid& grid, std::size_t other, float nearness, Floats height) {
        const Floats rise = (read(grid.height, other) - height) * splat(nearness);
        const Floats weight = weightOf(rise);
        water = water + weight * read(grid.water, other);
        load = load + weight * positive(read(grid.load, other));
        steepestFall = larger(splat(0) - rise, steepestFall);
        steepestRise = larger(rise, steepestRise);
        // A little creep on gentler slopes keeps single cells from standing out.
        const float stands = grid.talus * grid.cell;
        slump = slump + (rise - clamped(rise, -stands, stands) * splat(0.955F)) * read(grid.inside, other);
    }
};

}  // namespace

void gatherRows(const ErosionGrid& shared, std::size_t first, std::size_t last) {
    constexpr float rainKept = 0.995F;
    constexpr float slumpRate = 0.05F;
    constexpr float cutRate = 0.08F;
    constexpr float settleRate = 0.15F;
    const ErosionGrid grid = shared;
    for (std::size_t at = first; at < last; at += hn::Lanes(FloatTag())) {
        const Floats height = read(grid.height, at);
        Surroundings around{splat(0), splat(0), splat(0), splat(0), splat(0)};
        for (const std::size_t step : {std::size_t{1}, grid.stride}) {
            around.add(grid, at - step, 1, height);
            around.add(grid, at + step, 1, height);
        }
        for (const std::size_t step : {grid.stride - 1, grid.stride + 1}) {
            around.add(grid, at - step, diagonal, height);
            around.add(grid, at + step, diagonal, height);
        }
        const Floats pull = read(grid.pull, at);
        const Floats inside = read(grid.inside, at);
        const Floats water = around.water * pull * splat(rainKept) + splat(1);
        const Floats load = around.load * pull + positive(splat(0) - read(grid.load, at));
        // Capacity grows with the water and the slope. Its ceiling keeps any one cell's load small enough to lay down.
        const Floats stream = smaller((water - splat(1)) * splat(0.03F), hn::Sqrt(water) * splat(0.3F));
        const Floats spare =
            smaller(stream * around.steepestFall, splat(2.5F * grid.cell)) * splat(grid.strength) - load;
        // A cell cuts only part of the way to its lowest neighbour, which keeps any run stable.
        const Floats cut = smaller(positive(spare) * splat(cutRate), around.steepestFall * splat(0.12F));
        const Floats excess = positive(splat(0) - spare);
        const Floats laid =
            smaller(excess * splat(settleRate), around.steepestRise * splat(0.12F) + excess * splat(0.06F));
        const Floats change = (laid - cut + around.slump * splat(slumpRate)) * inside;
        write(grid.nextHeight, at, height + change);
        write(grid.flow, at, water * inside);
        write(grid.carried, at, (load + cut - laid) * inside);
        write(grid.laid, at, positive(read(grid.laid, at) + change + load * (splat(1) - inside)));
    }
}

void shareRows(const ErosionGrid& shared, std::size_t first, std::size_t last) {
    const ErosionGrid grid = shared;
    const std::array<std::size_t, 4> steps{1, grid.stride, grid.stride - 1, grid.stride + 1};
    for (std::size_t at = first; at < last; at += hn::Lanes(FloatTag())) {
        const Floats height = read(grid.height, at);
        Floats total = splat(0);
        for (std::size_t pair = 0; pair < steps.size(); ++pair) {
            for (const std::size_t other : {at - steps[pair], at + steps[pair]}) {
                total = total + weightOf((height - read(grid.height, other)) * splat(pair < 2 ? 1 : diagonal)) *
                                    read(grid.pull, other);
            }
        }
        const Floats perWeight = quotient(splat(1), total);
        const Floats load = read(grid.carried, at);
        write(grid.water, at, read(grid.flow, at) * perWeight);
        write(grid.load, at, hn::IfThenElse(total > splat(0), load * perWeight, splat(0) - load));
    }
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

void gatherAndErode(const ErosionGrid& grid, std::size_t first, std::size_t last) {
    KILN_DISPATCH(gatherRows)(grid, first, last);
}
void shareOut(const ErosionGrid& grid, std::size_t first, std::size_t last) {
    KILN_DISPATCH(shareRows)(grid, first, last);
}

}  // namespace kiln
#endif
