#include "ops/gas/advection.h"

#include "math/simd.h"

// Highway includes this file once for each instruction set, so the struct needs a guard.
#ifndef KILN_ADVECTION_PASS
#define KILN_ADVECTION_PASS
namespace kiln {

/// The first pass writes `result`, `low` and `high`. The second pass reads `low` and `high`, and writes `result`.
struct AdvectionPass {
    const GasGrid* grid;
    const Faces* velocity;
    std::size_t axis;
    float reach;
    const float* quantity;
    const float* original;  ///< The quantity before the first pass. It is null in the first pass.
    float* low;
    float* high;
    float* result;
};

}  // namespace kiln
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/gas/advection.cpp"
#include <hwy/foreach_target.h>
// This header must come after foreach_target.h.
#include "math/portable-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

HWY_INLINE Floats loadCells(const float* values) { return hn::LoadU(FloatTag(), values); }

/// Stores the first `count` lanes, or all of them if there are no more than that.
HWY_INLINE void storeCells(Floats values, std::size_t count, float* out) {
    if (count >= hn::Lanes(FloatTag())) {
        hn::StoreU(values, FloatTag(), out);
        return;
    }
    std::array<float, GasGrid::widestVector> lanes{};
    hn::StoreU(values, FloatTag(), lanes.data());
    std::copy_n(lanes.begin(), count, out);
}

HWY_INLINE Floats gatherCells(const float* values, Ints indices, bool areConsecutive) {
    if (areConsecutive) {
        return loadCells(values + hn::GetLane(indices));
    }
    return hn::GatherIndex(FloatTag(), values, indices);
}

HWY_INLINE Floats blendCells(Floats from, Floats to, Floats share) { return from + (to - from) * share; }

/// One component of the flow, averaged from the nearest faces to where the quantity is stored.
HWY_INLINE Floats flowAlong(const AdvectionPass& pass, std::size_t component, std::size_t index) {
    const float* faces = (*pass.velocity)[component].data() + index;
    if (component == pass.axis) {
        return loadCells(faces);
    }

    const std::ptrdiff_t ahead = pass.grid->strides[component];
    const Floats sumOfTwo = loadCells(faces) + loadCells(faces + ahead);
    if (pass.axis == GasGrid::atCentres) {
        return sumOfTwo * splat(0.5F);
    }

    const float* facesBehind = faces - pass.grid->strides[pass.axis];
    const Floats sumOfFour = sumOfTwo + loadCells(facesBehind) + loadCells(facesBehind + ahead);
    return sumOfFour * splat(0.25F);
}

/// One coordinate of the place that the flow comes from. It is kept short of the border beyond `lastCell`.
HWY_INLINE Floats traceBack(const AdvectionPass& pass, std::size_t component, std::size_t index, Floats coordinate,
                            int lastCell) {
    const Floats upstream = coordinate - flowAlong(pass, component, index) * splat(pass.reach);
    return clamped(upstream, 0, static_cast<float>(lastCell) + 0.99F);
}

/// Blends the square of four cells that begins at `corner`, and widens `low` and `high` to hold their values.
HWY_INLINE Floats sampleLayer(const float* values, std::ptrdiff_t rowStride, Ints corner, Floats shareX, Floats shareY,
                              Floats& low, Floats& high) {
    // Where the air moves evenly, neighbours come from neighbours, and plain loads replace gathers.
    const Ints consecutive = hn::Iota(IntTag(), hn::GetLane(corner));
    const bool areConsecutive = hn::AllTrue(IntTag(), corner == consecutive);
    const Floats lowerLeft = gatherCells(values, corner, areConsecutive);
    const Floats lowerRight = gatherCells(values + 1, corner, areConsecutive);
    const Floats upperLeft = gatherCells(values + rowStride, corner, areConsecutive);
    const Floats upperRight = gatherCells(values + rowStride + 1, corner, areConsecutive);

    const Floats least = smaller(smaller(lowerLeft, lowerRight), smaller(upperLeft, upperRight));
    const Floats greatest = larger(larger(lowerLeft, lowerRight), larger(upperLeft, upperRight));
    low = smaller(low, least);
    high = larger(high, greatest);

    const Floats lower = blendCells(lowerLeft, lowerRight, shareX);
    const Floats upper = blendCells(upperLeft, upperRight, shareX);
    return blendCells(lower, upper, shareY);
}

/// Samples the quantity trilinearly, and sets `low` and `high` to the range of the eight cells that it blends.
HWY_INLINE Floats sampleQuantity(const AdvectionPass& pass, Floats x, Floats y, Floats z, Floats& low, Floats& high) {
    const std::ptrdiff_t rowStride = pass.grid->strides[1];
    const std::ptrdiff_t layerStride = pass.grid->strides[2];
    const Ints cellX = hn::ConvertTo(IntTag(), x);
    const Ints cellY = hn::ConvertTo(IntTag(), y);
    const Ints cellZ = hn::ConvertTo(IntTag(), z);
    const Ints rowOffset = cellY * splatInt(static_cast<int>(rowStride));
    const Ints layerOffset = cellZ * splatInt(static_cast<int>(layerStride));
    const Ints corner = cellX + rowOffset + layerOffset;

    const Floats shareX = x - toFloats(cellX);
    const Floats shareY = y - toFloats(cellY);
    const Floats shareZ = z - toFloats(cellZ);
    low = splat(std::numeric_limits<float>::max());
    high = hn::Neg(low);
    const Floats front = sampleLayer(pass.quantity, rowStride, corner, shareX, shareY, low, high);
    const Floats back = sampleLayer(pass.quantity + layerStride, rowStride, corner, shareX, shareY, low, high);
    return blendCells(front, back, shareZ);
}

/// MacCormack's correction. `restored` is what the step forward made of the first pass's estimate.
HWY_INLINE Floats correctedEstimate(const AdvectionPass& pass, std::size_t index, Floats restored) {
    const Floats error = loadCells(pass.original + index) - restored;
    const Floats corrected = loadCells(pass.quantity + index) + error * splat(0.5F);
    const Floats low = loadCells(pass.low + index);
    const Floats high = loadCells(pass.high + index);
    return smaller(larger(corrected, low), high);
}

void advectRow(const AdvectionPass& pass, int y, int z) {
    const GasGrid& grid = *pass.grid;
    const ivec3 last = grid.last(pass.axis);
    const auto lanes = static_cast<int>(hn::Lanes(FloatTag()));
    for (int x = 1; x <= last.x; x += lanes) {
        const std::size_t index = grid.indexOf({x, y, z});
        const std::size_t cellsLeft = static_cast<std::size_t>(last.x - x) + 1;
        const Floats fromX = traceBack(pass, 0, index, hn::Iota(FloatTag(), static_cast<float>(x)), last.x);
        const Floats fromY = traceBack(pass, 1, index, splat(static_cast<float>(y)), last.y);
        const Floats fromZ = traceBack(pass, 2, index, splat(static_cast<float>(z)), last.z);

        Floats low = splat(0);
        Floats high = splat(0);
        Floats value = sampleQuantity(pass, fromX, fromY, fromZ, low, high);
        if (pass.original == nullptr) {
            storeCells(low, cellsLeft, pass.low + index);
            storeCells(high, cellsLeft, pass.high + index);
        } else {
            value = correctedEstimate(pass, index, value);
        }

        // Tiny values become 0, because they would otherwise decay into denormals, which are slow.
        const auto isTiny = hn::Abs(value) < splat(1e-12F);
        storeCells(hn::IfThenZeroElse(isTiny, value), cellsLeft, pass.result + index);
    }
}

}  // namespace

void advectLayer(const AdvectionPass& pass, int z) {
    for (int y = 1; y <= pass.grid->last(pass.axis).y; ++y) {
        advectRow(pass, y, z);
    }
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {
namespace {

void runAdvectionPass(const AdvectionPass& pass) {
    const GasGrid& grid = *pass.grid;
    grid.forEachLayer(grid.last(pass.axis), [&](int z) { KILN_DISPATCH(advectLayer)(pass, z); });
}

}  // namespace

void Advection::carry(const GasArray& quantity, std::size_t axis, const Faces& velocity, float reach,
                      GasArray& result) {
    // The last faces of another axis lie in this axis's border, which must hold zeros.
    if (axis != lastAxis_) {
        std::ranges::fill(estimate_, 0.0F);
        lastAxis_ = axis;
    }

    const AdvectionPass backward{.grid = &grid_,
                                 .velocity = &velocity,
                                 .axis = axis,
                                 .reach = reach,
                                 .quantity = quantity.data(),
                                 .original = nullptr,
                                 .low = low_.data(),
                                 .high = high_.data(),
                                 .result = estimate_.data()};
    runAdvectionPass(backward);

    AdvectionPass forward = backward;
    forward.reach = -reach;
    forward.quantity = estimate_.data();
    forward.original = quantity.data();
    forward.result = result.data();
    runAdvectionPass(forward);
}

}  // namespace kiln
#endif
