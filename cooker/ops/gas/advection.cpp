#include "ops/gas/advection.h"

#include "math/simd.h"

#ifndef KILN_ADVECTION_PASS
#define KILN_ADVECTION_PASS
namespace kiln {

/// The first pass fills `result`, `low` and `high`. The second has `original`, and reads those two.
struct AdvectionPass {
    const GasGrid* grid;
    const Faces* velocity;
    std::size_t axis;
    float reach;
    const float* quantity;
    const float* original;
    float* low;
    float* high;
    float* result;
};

}  // namespace kiln
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/gas/advection.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h:
#include "math/portable-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

HWY_INLINE Floats load(const float* values) { return hn::LoadU(FloatTag(), values); }
HWY_INLINE Floats between(Floats from, Floats to, Floats share) { return from + (to - from) * share; }

/// One component of the flow where the quantity stands.
HWY_INLINE Floats flowAlong(const AdvectionPass& pass, std::size_t component, std::size_t index) {
    const float* faces = (*pass.velocity)[component].data() + index;
    if (component == pass.axis) {
        return load(faces);
    }
    const std::ptrdiff_t ahead = pass.grid->strides[component];
    const Floats sum = load(faces) + load(faces + ahead);
    if (pass.axis == 3) {
        return sum * splat(0.5F);
    }
    const std::ptrdiff_t back = pass.grid->strides[pass.axis];
    return (sum + load(faces - back) + load(faces - back + ahead)) * splat(0.25F);
}

HWY_INLINE void storeSome(Floats values, std::size_t count, float* out) {
    if (count >= hn::Lanes(FloatTag())) {
        hn::StoreU(values, FloatTag(), out);
        return;
    }
    std::array<float, 16> all{};
    hn::StoreU(values, FloatTag(), all.data());
    std::copy_n(all.begin(), count, out);
}

/// Blends the four cells from `first` on, and widens `low` and `high` to hold them.
HWY_INLINE Floats acrossFace(const float* values, std::ptrdiff_t row, Ints first, Floats shareX, Floats shareY,
                             Floats& low, Floats& high) {
    // Where the air moves evenly, neighbours come from neighbours, and plain loads will do.
    const float* lead = values + hn::GetLane(first);
    const bool isInRow = hn::AllTrue(IntTag(), first == hn::Iota(IntTag(), hn::GetLane(first)));
    const Floats a = isInRow ? load(lead) : hn::GatherIndex(FloatTag(), values, first);
    const Floats b = isInRow ? load(lead + 1) : hn::GatherIndex(FloatTag(), values + 1, first);
    const Floats c = isInRow ? load(lead + row) : hn::GatherIndex(FloatTag(), values + row, first);
    const Floats d = isInRow ? load(lead + row + 1) : hn::GatherIndex(FloatTag(), values + row + 1, first);
    low = smaller(low, smaller(smaller(a, b), smaller(c, d)));
    high = larger(high, larger(larger(a, b), larger(c, d)));
    return between(between(a, b, shareX), between(c, d, shareX), shareY);
}

void advectRow(const AdvectionPass& pass, int y, int z) {
    const GasGrid& grid = *pass.grid;
    const ivec3 last = grid.last(pass.axis);
    const auto lanes = static_cast<int>(hn::Lanes(FloatTag()));
    const std::ptrdiff_t row = grid.strides[1];
    const std::ptrdiff_t layer = grid.strides[2];
    for (int x = 1; x <= last.x; x += lanes) {
        const std::size_t index = grid.indexOf({x, y, z});
        const Floats reach = splat(pass.reach);
        const Floats atX = clamped(hn::Iota(FloatTag(), static_cast<float>(x)) - flowAlong(pass, 0, index) * reach, 0,
                                   static_cast<float>(last.x) + 0.99F);
        const Floats atY = clamped(splat(static_cast<float>(y)) - flowAlong(pass, 1, index) * reach, 0,
                                   static_cast<float>(last.y) + 0.99F);
        const Floats atZ = clamped(splat(static_cast<float>(z)) - flowAlong(pass, 2, index) * reach, 0,
                                   static_cast<float>(last.z) + 0.99F);
        const Ints cellX = hn::ConvertTo(IntTag(), atX);
        const Ints cellY = hn::ConvertTo(IntTag(), atY);
        const Ints cellZ = hn::ConvertTo(IntTag(), atZ);
        const Ints first = cellX + cellY * splatInt(static_cast<int>(row)) + cellZ * splatInt(static_cast<int>(layer));
        Floats low = splat(std::numeric_limits<float>::max());
        Floats high = hn::Neg(low);
        const Floats shareX = atX - toFloats(cellX);
        const Floats shareY = atY - toFloats(cellY);
        const Floats near = acrossFace(pass.quantity, row, first, shareX, shareY, low, high);
        Floats value = between(near, acrossFace(pass.quantity + layer, row, first, shareX, shareY, low, high),
                               atZ - toFloats(cellZ));
        const std::size_t count = static_cast<std::size_t>(last.x - x) + 1;
        if (pass.original == nullptr) {
            storeSome(low, count, pass.low + index);
            storeSome(high, count, pass.high + index);
        } else {
            value = load(pass.quantity + index) + (load(pass.original + index) - value) * splat(0.5F);
            value = smaller(larger(value, load(pass.low + index)), load(pass.high + index));
        }
        // What has all but vanished would become denormal, and slow.
        storeSome(hn::IfThenZeroElse(hn::Abs(value) < splat(1e-12F), value), count, pass.result + index);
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

void Advection::carry(const GasArray& quantity, std::size_t axis, const Faces& velocity, float reach,
                      GasArray& result) {
    // Another axis's last faces are this one's border.
    if (std::exchange(lastAxis_, axis) != axis) {
        std::ranges::fill(rough_, 0.0F);
    }
    for (const AdvectionPass& pass : {AdvectionPass{&grid_, &velocity, axis, reach, quantity.data(), nullptr,
                                                    low_.data(), high_.data(), rough_.data()},
                                      AdvectionPass{&grid_, &velocity, axis, -reach, rough_.data(), quantity.data(),
                                                    low_.data(), high_.data(), result.data()}}) {
        grid_.forEachLayer(grid_.last(axis), [&](int z) { KILN_DISPATCH(advectLayer)(pass, z); });
    }
}

}  // namespace kiln
#endif
