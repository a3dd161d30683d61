#include "ops/gas/advection.h"

#include "math/simd.h"

// Highway includes this file once for each instruction set, so the struct needs a guard.
#ifndef KILN_ADVECTION_PASS
#define KILN_ADVECTION_PASS
namespace kiln {

/// The first pass writes `result`, `low` and `high`. The second pass reads `low` and `high`, and writes `result`.
struct AdvectionPass {
    GasGrid grid;
    CellRange range;
    std::array<const float*, 3> velocity;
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

HWY_INLINE Floats blendCells(Floats from, Floats to, Floats share) { return from + (to - from) * share; }

/// One component of the flow, averaged from the nearest faces to where the quantity is stored.
HWY_INLINE Floats flowAlong(const AdvectionPass& pass, std::size_t component, std::size_t index) {
    const float* faces = pass.velocity[component] + index;
    if (component == pass.axis) {
        return loadCells(faces);
    }

    const std::ptrdiff_t ahead = pass.grid.strides[component];
    const Floats sumOfTwo = loadCells(faces) + loadCells(faces + ahead);
    if (pass.axis == GasGrid::atCentres) {
        return sumOfTwo * splat(0.5F);
    }

    const float* facesBehind = faces - pass.grid.strides[pass.axis];
    const Floats sumOfFour = sumOfTwo + loadCells(facesBehind) + loadCells(facesBehind + ahead);
    return sumOfFour * splat(0.25F);
}

/// One coordinate of the place that the flow comes from. It is kept short of the border beyond `lastCell`.
HWY_INLINE Floats traceBack(const AdvectionPass& pass, std::size_t component, std::size_t index, Floats coordinate,
                            int lastCell) {
    const Floats upstream = coordinate - flowAlong(pass, component, index) * splat(pass.reach);
    return clamped(upstream, 0, static_cast<float>(lastCell) + 0.99F);
}

/// A square of four cells.
struct CellSquare {
    Floats lowerLeft;
    Floats lowerRight;
    Floats upperLeft;
    Floats upperRight;
};

/// The eight cells around each lane's place.
struct CellCube {
    CellSquare front;
    CellSquare back;
};

/// Reads the squares at `first` and at the cells that follow it, one for each lane.
HWY_INLINE CellSquare loadSquares(const float* first, std::ptrdiff_t rowStride) {
    return {loadCells(first), loadCells(first + 1), loadCells(first + rowStride), loadCells(first + rowStride + 1)};
}

HWY_INLINE CellSquare gatherSquares(const float* values, Ints corners, std::ptrdiff_t rowStride) {
    return {hn::GatherIndex(FloatTag(), values, corners), hn::GatherIndex(FloatTag(), values + 1, corners),
            hn::GatherIndex(FloatTag(), values + rowStride, corners),
            hn::GatherIndex(FloatTag(), values + rowStride + 1, corners)};
}

HWY_INLINE void replaceSquares(CellSquare& squares, hn::Mask<FloatTag> lanes, const CellSquare& others) {
    squares.lowerLeft = hn::IfThenElse(lanes, others.lowerLeft, squares.lowerLeft);
    squares.lowerRight = hn::IfThenElse(lanes, others.lowerRight, squares.lowerRight);
    squares.upperLeft = hn::IfThenElse(lanes, others.upperLeft, squares.upperLeft);
    squares.upperRight = hn::IfThenElse(lanes, others.upperRight, squares.upperRight);
}

/// Reads the cubes that begin at `corners`, for the first `count` lanes. Neighbours mostly come from neighbours, so the
/// lanes fall into a few runs. A plain load for each run is much faster than a gather.
HWY_INLINE CellCube readCubes(const AdvectionPass& pass, Ints corners, std::size_t count) {
    const std::ptrdiff_t rowStride = pass.grid.strides[1];
    const float* front = pass.quantity;
    const float* back = pass.quantity + pass.grid.strides[2];
    const Ints starts = corners - hn::Iota(IntTag(), 0);

    int start = hn::GetLane(starts);
    CellCube cubes{loadSquares(front + start, rowStride), loadSquares(back + start, rowStride)};
    auto missing = hn::AndNot(starts == splatInt(start), hn::FirstN(IntTag(), count));
    while (!hn::AllFalse(IntTag(), missing)) {
        std::array<int, GasGrid::widestVector> startOfLanes;  // NOLINT(*-member-init): the next line fills it.
        hn::StoreU(starts, IntTag(), startOfLanes.data());
        start = startOfLanes[static_cast<std::size_t>(hn::FindFirstTrue(IntTag(), missing))];
        if (start < 0) {
            // A load would begin before the array.
            return {gatherSquares(front, corners, rowStride), gatherSquares(back, corners, rowStride)};
        }
        const auto run = starts == splatInt(start);
        replaceSquares(cubes.front, hn::RebindMask(FloatTag(), run), loadSquares(front + start, rowStride));
        replaceSquares(cubes.back, hn::RebindMask(FloatTag(), run), loadSquares(back + start, rowStride));
        missing = hn::AndNot(run, missing);
    }
    return cubes;
}

HWY_INLINE Floats leastOf(const CellSquare& square) {
    return smaller(smaller(square.lowerLeft, square.lowerRight), smaller(square.upperLeft, square.upperRight));
}

HWY_INLINE Floats greatestOf(const CellSquare& square) {
    return larger(larger(square.lowerLeft, square.lowerRight), larger(square.upperLeft, square.upperRight));
}

HWY_INLINE Floats blendSquare(const CellSquare& square, Floats shareX, Floats shareY) {
    const Floats lower = blendCells(square.lowerLeft, square.lowerRight, shareX);
    const Floats upper = blendCells(square.upperLeft, square.upperRight, shareX);
    return blendCells(lower, upper, shareY);
}

/// MacCormack's correction. `restored` is what the step forward made of the first pass's estimate.
HWY_INLINE Floats correctedEstimate(const AdvectionPass& pass, std::size_t index, Floats restored) {
    const Floats error = loadCells(pass.original + index) - restored;
    const Floats corrected = loadCells(pass.quantity + index) + error * splat(0.5F);
    const Floats low = loadCells(pass.low + index);
    const Floats high = loadCells(pass.high + index);
    return smaller(larger(corrected, low), high);
}

/// Advects one vector of cells, which begins at `place`.
HWY_INLINE void advectCells(const AdvectionPass& pass, ivec3 place, ivec3 last) {
    const std::size_t index = pass.grid.indexOf(place);
    const std::size_t count = static_cast<std::size_t>(last.x - place.x) + 1;
    const Floats x = traceBack(pass, 0, index, toFloats(hn::Iota(IntTag(), 0) + splatInt(place.x)), last.x);
    const Floats y = traceBack(pass, 1, index, splat(static_cast<float>(place.y)), last.y);
    const Floats z = traceBack(pass, 2, index, splat(static_cast<float>(place.z)), last.z);

    const Ints cellX = hn::ConvertTo(IntTag(), x);
    const Ints cellY = hn::ConvertTo(IntTag(), y);
    const Ints cellZ = hn::ConvertTo(IntTag(), z);
    const Ints rowOffset = cellY * splatInt(static_cast<int>(pass.grid.strides[1]));
    const Ints layerOffset = cellZ * splatInt(static_cast<int>(pass.grid.strides[2]));
    const CellCube cubes = readCubes(pass, cellX + rowOffset + layerOffset, std::min(count, hn::Lanes(IntTag())));

    const Floats shareX = x - toFloats(cellX);
    const Floats shareY = y - toFloats(cellY);
    const Floats front = blendSquare(cubes.front, shareX, shareY);
    const Floats back = blendSquare(cubes.back, shareX, shareY);
    Floats value = blendCells(front, back, z - toFloats(cellZ));
    if (pass.original == nullptr) {
        storeCells(smaller(leastOf(cubes.front), leastOf(cubes.back)), count, pass.low + index);
        storeCells(larger(greatestOf(cubes.front), greatestOf(cubes.back)), count, pass.high + index);
    } else {
        value = correctedEstimate(pass, index, value);
    }

    // Tiny values become 0, because they would otherwise decay into denormals, which are slow.
    const auto isTiny = hn::Abs(value) < splat(1e-12F);
    storeCells(hn::IfThenZeroElse(isTiny, value), count, pass.result + index);
}

}  // namespace

/// Takes its own copy of the pass, which the compiler can keep in registers.
void advectLayer(AdvectionPass pass, int z) {
    const ivec3 last = pass.grid.last(pass.axis);
    const auto lanes = static_cast<int>(hn::Lanes(FloatTag()));
    for (int y = pass.range.first.y; y <= pass.range.last.y; ++y) {
        for (int x = pass.range.first.x; x <= pass.range.last.x; x += lanes) {
            advectCells(pass, {x, y, z}, last);
        }
    }
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {
namespace {

void runAdvectionPass(const AdvectionPass& pass) {
    pass.grid.forEachLayer(pass.range.last, [&](int z) {
        if (z >= pass.range.first.z) {
            KILN_DISPATCH(advectLayer)(pass, z);
        }
    });
}

}  // namespace

void Advection::carry(const GasArray& quantity, std::size_t axis, const Faces& velocity, float reach,
                      const CellRange& range, GasArray& result) {
    // All that the passes leave out must hold zeros. That includes this axis's border, where the last faces of another
    // axis lie.
    grid_.clear(estimate_);
    if (range.first != ivec3(1) || range.last != grid_.last(axis)) {
        grid_.clear(result);
    }

    const AdvectionPass backward{.grid = grid_,
                                 .range = range,
                                 .velocity = {velocity[0].data(), velocity[1].data(), velocity[2].data()},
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
