#include "expr/kernels.h"

#include "math/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "expr/kernels.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h:
#include "math/noise-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

using graphs::Op;

/// One vector of each argument, read as whichever type the instruction wants.
struct Arguments {
    const KernelInputs* inputs;
    std::size_t at;
    std::size_t next;  ///< From `at`. It applies also to what is the same for all elements.

    HWY_INLINE Words words(std::size_t index) const {
        const KernelInput& input = (*inputs)[index];
        return hn::LoadU(WordTag(), input.words + (at & input.mask) + next);
    }
    HWY_INLINE Floats floats(std::size_t index) const { return asFloats(words(index)); }
    HWY_INLINE Ints ints(std::size_t index) const { return asInts(words(index)); }
};

template <class Mask>
HWY_INLINE Words truth(Mask mask) {
    return hn::IfThenElseZero(hn::RebindMask(WordTag(), mask), splatWord(1));
}

template <class Octave>
HWY_INLINE Floats shapedFractal(const Octave& octave, Ints octaves, std::uint32_t immediate) {
    const auto shape = static_cast<graphs::Octave>(immediate);
    return shape == graphs::Octave::Plain
               ? fractal(octave, octaves)
               : fractal(FoldedOctave<Octave>{octave, shape == graphs::Octave::Ridged}, octaves);
}

template <Op Which>
HWY_INLINE auto compute(const Arguments& a, std::uint32_t immediate) {
    // clang-format off
    if constexpr (Which == Op::Add) { return a.floats(0) + a.floats(1); }
    if constexpr (Which == Op::Subtract) { return a.floats(0) - a.floats(1); }
    if constexpr (Which == Op::Multiply) { return a.floats(0) * a.floats(1); }
    if constexpr (Which == Op::Divide) { return quotient(a.floats(0), a.floats(1)); }
    if constexpr (Which == Op::Ratio) { return a.floats(0) / a.floats(1); }
    if constexpr (Which == Op::Min) { return smaller(a.floats(0), a.floats(1)); }
    if constexpr (Which == Op::Max) { return larger(a.floats(0), a.floats(1)); }
    if constexpr (Which == Op::Floor) { return floored(a.floats(0)); }
    if constexpr (Which == Op::Truncate) { return truncated(a.floats(0)); }
    if constexpr (Which == Op::Sqrt) { return squareRoot(a.floats(0)); }
    if constexpr (Which == Op::Sin) { return sine(a.floats(0)); }
    if constexpr (Which == Op::Cos) { return cosine(a.floats(0)); }
    if constexpr (Which == Op::Atan2) { return arcTangent(a.floats(0), a.floats(1)); }
    if constexpr (Which == Op::Exp) { return exponential(a.floats(0)); }
    if constexpr (Which == Op::Log) { return logarithm(a.floats(0)); }
    if constexpr (Which == Op::Pow) { return power(a.floats(0), a.floats(1)); }
    if constexpr (Which == Op::Less) { return truth(a.floats(0) < a.floats(1)); }
    if constexpr (Which == Op::LessOrEqual) { return truth(a.floats(0) <= a.floats(1)); }
    if constexpr (Which == Op::Equal) { return truth(a.floats(0) == a.floats(1)); }
    if constexpr (Which == Op::IntAdd) { return a.words(0) + a.words(1); }
    if constexpr (Which == Op::IntSubtract) { return a.words(0) - a.words(1); }
    if constexpr (Which == Op::IntMultiply) { return a.words(0) * a.words(1); }
    if constexpr (Which == Op::IntLess) { return truth(a.ints(0) < a.ints(1)); }
    if constexpr (Which == Op::IntEqual) { return truth(a.ints(0) == a.ints(1)); }
    if constexpr (Which == Op::And) { return hn::And(a.words(0), a.words(1)); }
    if constexpr (Which == Op::Or) { return hn::Or(a.words(0), a.words(1)); }
    if constexpr (Which == Op::Xor) { return hn::Xor(a.words(0), a.words(1)); }
    if constexpr (Which == Op::ShiftLeft) { return a.words(0) << hn::And(a.words(1), splatWord(31)); }
    if constexpr (Which == Op::ShiftRight) { return a.ints(0) >> hn::And(a.ints(1), splatInt(31)); }
    if constexpr (Which == Op::ToFloat) { return toFloats(a.ints(0)); }
    if constexpr (Which == Op::ToInt) { return toInts(a.floats(0)); }
    if constexpr (Which == Op::Select) { return hn::IfThenElse(a.words(0) == splatWord(0), a.words(2), a.words(1)); }
    if constexpr (Which == Op::Identify) { return identify(a.floats(0)); }
    if constexpr (Which == Op::Hash) { return mixHash(a.words(0), a.words(1)); }
    // clang-format on
    if constexpr (Which == Op::Noise2) {
        return shapedFractal(PlaneOctave{a.floats(0), a.floats(1), a.words(3)}, a.ints(2), immediate);
    }
    if constexpr (Which == Op::Noise3) {
        return shapedFractal(SpaceOctave{a.floats(0), a.floats(1), a.floats(2), a.words(4)}, a.ints(3), immediate);
    }
    if constexpr (Which == Op::Tiled) {
        return fractal(TiledOctave{a.floats(0), a.floats(1), a.floats(2), a.floats(3), a.words(5)}, a.ints(4));
    }
    if constexpr (Which == Op::Cellular) {
        const Cells cells = cellular(a.floats(0), a.floats(1), a.floats(2), a.floats(3), a.words(4),
                                     (immediate & graphs::flatCells) != 0);
        const std::uint32_t result = immediate & ~graphs::flatCells;
        return result == 0 ? cells.nearest : result == 1 ? cells.second : cells.number;
    }
}

std::uint32_t flooredQuotient(std::uint32_t dividendBits, std::uint32_t divisorBits) {
    const std::int64_t dividend = static_cast<std::int32_t>(dividendBits);
    const std::int64_t divisor = static_cast<std::int32_t>(divisorBits);
    if (divisor == 0) {
        return 0;
    }
    const bool roundedUp = dividend % divisor != 0 && (dividend < 0) != (divisor < 0);
    return static_cast<std::uint32_t>(dividend / divisor - (roundedUp ? 1 : 0));
}

template <Op Which>
void run(const KernelInputs& shared, std::uint32_t immediate, std::size_t count, std::uint32_t* out) {
    const KernelInputs inputs = shared;  // A copy, which the stores cannot alias.
    if constexpr (Which == Op::IntDivide) {
        for (std::size_t at = 0; at < count; ++at) {
            out[at] = flooredQuotient(inputs[0][at], inputs[1][at]);
        }
    } else {
        const std::size_t lanes = hn::Lanes(WordTag());
        std::size_t at = 0;
        // For an instruction as cheap as an addition, the loop around it would cost the most.
        if constexpr (Which < Op::Sin || (Which >= Op::Less && Which <= Op::Select)) {
            for (; at + vectorsAtOnce * lanes <= count; at += vectorsAtOnce * lanes) {
                HWY_UNROLL(4)
                for (std::size_t next = 0; next < vectorsAtOnce * lanes; next += lanes) {
                    hn::StoreU(asWords(compute<Which>({&inputs, at, next}, immediate)), WordTag(), out + at + next);
                }
            }
        }
        for (; at < count; at += lanes) {
            hn::StoreU(asWords(compute<Which>({&inputs, at, 0}, immediate)), WordTag(), out + at);
        }
    }
}

constexpr auto firstComputed = static_cast<std::size_t>(Op::Add);
constexpr auto lastComputed = static_cast<std::size_t>(Op::Cellular);

template <std::size_t... Offsets>
constexpr std::array<Kernel, sizeof...(Offsets)> tableOf(std::index_sequence<Offsets...> /*offsets*/) {
    return {&run<static_cast<Op>(firstComputed + Offsets)>...};
}

}  // namespace

Kernel lookUpKernel(Op op) {
    static constexpr auto table = tableOf(std::make_index_sequence<lastComputed - firstComputed + 1>());
    return op < Op::Add ? nullptr : table[static_cast<std::size_t>(op) - firstComputed];
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

Kernel kernelFor(graphs::Op op) { return KILN_DISPATCH(lookUpKernel)(op); }

}  // namespace kiln
#endif
