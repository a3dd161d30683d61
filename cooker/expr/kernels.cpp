#include "expr/kernels.h"

#include <utility>

#include "math/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "expr/kernels.cpp"
#include <hwy/foreach_target.h>
// This header must come after foreach_target.h.
#include "math/noise-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

using graphs::Op;

/// One vector of each argument, read as whichever type the instruction wants.
struct Arguments {
    const KernelInputs* inputs;
    std::size_t start;   ///< The first element of the group of vectors. A uniform argument masks it to 0.
    std::size_t offset;  ///< The vector's place in the group. It is not masked, since a uniform fills a whole group.

    HWY_INLINE Words words(std::size_t index) const {
        const KernelInput& input = (*inputs)[index];
        return hn::LoadU(WordTag(), input.words + (start & input.mask) + offset);
    }
    HWY_INLINE Floats floats(std::size_t index) const { return asFloats(words(index)); }
    HWY_INLINE Ints ints(std::size_t index) const { return asInts(words(index)); }
};

/// Turns the result of a comparison into words of 0 and 1.
template <class Mask>
HWY_INLINE Words toBools(Mask mask) {
    return hn::IfThenElseZero(hn::RebindMask(WordTag(), mask), splatWord(1));
}

/// Sums octaves in the shape that a noise instruction's immediate names.
template <class Octave>
HWY_INLINE Floats shapedFractal(const Octave& octave, Ints octaves, std::uint32_t immediate) {
    const auto shape = static_cast<graphs::Octave>(immediate);
    if (shape == graphs::Octave::Plain) {
        return fractal(octave, octaves);
    }
    const FoldedOctave<Octave> folded{.octave = octave, .ridged = shape == graphs::Octave::Ridged};
    return fractal(folded, octaves);
}

HWY_INLINE Floats computeNoise2(const Arguments& in, std::uint32_t immediate) {
    const Octave2d octave{.x = in.floats(0), .y = in.floats(1), .seed = in.words(3)};
    const Ints octaves = in.ints(2);
    return shapedFractal(octave, octaves, immediate);
}

HWY_INLINE Floats computeNoise3(const Arguments& in, std::uint32_t immediate) {
    const Octave3d octave{.x = in.floats(0), .y = in.floats(1), .z = in.floats(2), .seed = in.words(4)};
    const Ints octaves = in.ints(3);
    return shapedFractal(octave, octaves, immediate);
}

HWY_INLINE Floats computeTiled(const Arguments& in) {
    const TiledOctave octave{
        .u = in.floats(0), .v = in.floats(1), .cellsU = in.floats(2), .cellsV = in.floats(3), .seed = in.words(5)};
    const Ints octaves = in.ints(4);
    return fractal(octave, octaves);
}

HWY_INLINE Floats computeCellular(const Arguments& in, std::uint32_t immediate) {
    const Floats period = in.floats(3);
    const Words seed = in.words(4);
    const bool flat = (immediate & graphs::flatCells) != 0;
    const CellularNoise noise = cellular(in.floats(0), in.floats(1), in.floats(2), period, seed, flat);

    const std::uint32_t wantedResult = immediate & ~graphs::flatCells;
    switch (wantedResult) {
        case 0: return noise.nearestDistance;
        case 1: return noise.secondDistance;
        default: return noise.cellNumber;
    }
}

template <Op Which>
HWY_INLINE Floats computeFloatMath(const Arguments& in) {
    // clang-format off
    if constexpr (Which == Op::Add) { return in.floats(0) + in.floats(1); }
    if constexpr (Which == Op::Subtract) { return in.floats(0) - in.floats(1); }
    if constexpr (Which == Op::Multiply) { return in.floats(0) * in.floats(1); }
    if constexpr (Which == Op::Divide) { return quotient(in.floats(0), in.floats(1)); }
    if constexpr (Which == Op::Min) { return smaller(in.floats(0), in.floats(1)); }
    if constexpr (Which == Op::Max) { return larger(in.floats(0), in.floats(1)); }
    if constexpr (Which == Op::Floor) { return floored(in.floats(0)); }
    if constexpr (Which == Op::Truncate) { return truncated(in.floats(0)); }
    if constexpr (Which == Op::Sqrt) { return squareRoot(in.floats(0)); }
    if constexpr (Which == Op::Sin) { return sine(in.floats(0)); }
    if constexpr (Which == Op::Cos) { return cosine(in.floats(0)); }
    if constexpr (Which == Op::Atan2) { return arcTangent(in.floats(0), in.floats(1)); }
    if constexpr (Which == Op::Exp) { return exponential(in.floats(0)); }
    if constexpr (Which == Op::Log) { return logarithm(in.floats(0)); }
    if constexpr (Which == Op::Pow) { return power(in.floats(0), in.floats(1)); }
    // clang-format on
}

template <Op Which>
HWY_INLINE auto computeComparisonOrInteger(const Arguments& in) {
    // clang-format off
    if constexpr (Which == Op::Less) { return toBools(in.floats(0) < in.floats(1)); }
    if constexpr (Which == Op::LessOrEqual) { return toBools(in.floats(0) <= in.floats(1)); }
    if constexpr (Which == Op::Equal) { return toBools(in.floats(0) == in.floats(1)); }
    if constexpr (Which == Op::IntAdd) { return in.words(0) + in.words(1); }
    if constexpr (Which == Op::IntSubtract) { return in.words(0) - in.words(1); }
    if constexpr (Which == Op::IntMultiply) { return in.words(0) * in.words(1); }
    if constexpr (Which == Op::IntLess) { return toBools(in.ints(0) < in.ints(1)); }
    if constexpr (Which == Op::IntEqual) { return toBools(in.ints(0) == in.ints(1)); }
    if constexpr (Which == Op::And) { return hn::And(in.words(0), in.words(1)); }
    if constexpr (Which == Op::Or) { return hn::Or(in.words(0), in.words(1)); }
    if constexpr (Which == Op::Xor) { return hn::Xor(in.words(0), in.words(1)); }
    if constexpr (Which == Op::ShiftLeft) { return in.words(0) << hn::And(in.words(1), splatWord(31)); }
    if constexpr (Which == Op::ShiftRight) { return in.ints(0) >> hn::And(in.ints(1), splatInt(31)); }
    if constexpr (Which == Op::ToFloat) { return toFloats(in.ints(0)); }
    if constexpr (Which == Op::ToInt) { return toInts(in.floats(0)); }
    // clang-format on
}

template <Op Which>
HWY_INLINE auto computeSpecial(const Arguments& in, [[maybe_unused]] std::uint32_t immediate) {
    // clang-format off
    if constexpr (Which == Op::Ratio) { return in.floats(0) / in.floats(1); }
    if constexpr (Which == Op::Select) { return hn::IfThenElse(in.words(0) == splatWord(0), in.words(2), in.words(1)); }
    if constexpr (Which == Op::Identify) { return identify(in.floats(0)); }
    if constexpr (Which == Op::Hash) { return mixHash(in.words(0), in.words(1)); }
    if constexpr (Which == Op::Noise2) { return computeNoise2(in, immediate); }
    if constexpr (Which == Op::Noise3) { return computeNoise3(in, immediate); }
    if constexpr (Which == Op::Tiled) { return computeTiled(in); }
    if constexpr (Which == Op::Cellular) { return computeCellular(in, immediate); }
    // clang-format on
}

/// Computes one vector of an instruction's results. The three tables above follow the order of `Op`.
template <Op Which>
HWY_INLINE Words compute(const Arguments& in, [[maybe_unused]] std::uint32_t immediate) {
    if constexpr (Which <= Op::Pow) {
        return asWords(computeFloatMath<Which>(in));
    } else if constexpr (Which <= Op::ToInt) {
        return asWords(computeComparisonOrInteger<Which>(in));
    } else {
        return asWords(computeSpecial<Which>(in, immediate));
    }
}

/// Divides two ints and rounds down. Dividing by 0 gives 0.
std::uint32_t flooredQuotient(std::uint32_t dividendBits, std::uint32_t divisorBits) {
    // With 64 bits, the lowest int divided by -1 does not overflow.
    const std::int64_t dividend = static_cast<std::int32_t>(dividendBits);
    const std::int64_t divisor = static_cast<std::int32_t>(divisorBits);
    if (divisor == 0) {
        return 0;
    }

    std::int64_t result = dividend / divisor;
    const bool isNegative = (dividend < 0) != (divisor < 0);
    const bool hasRemainder = dividend % divisor != 0;
    if (isNegative && hasRemainder) {
        --result;
    }
    return static_cast<std::uint32_t>(result);
}

/// Says whether an instruction is so cheap that the loop around it would cost the most, unless that is unrolled.
constexpr bool isCheap(Op op) {
    const bool isArithmetic = op < Op::Sin;
    const bool isComparisonOrInteger = op >= Op::Less && op <= Op::Select;
    return isArithmetic || isComparisonOrInteger;
}

template <Op Which>
HWY_INLINE void storeVector(const Arguments& in, std::uint32_t immediate, std::uint32_t* out) {
    hn::StoreU(compute<Which>(in, immediate), WordTag(), out + in.start + in.offset);
}

template <Op Which>
HWY_INLINE void runOverVectors(const KernelInputs& inputs, std::uint32_t immediate, std::size_t count,
                               std::uint32_t* out) {
    const std::size_t lanes = hn::Lanes(WordTag());
    std::size_t start = 0;
    if constexpr (isCheap(Which)) {
        const std::size_t groupSize = vectorsAtOnce * lanes;
        for (; start + groupSize <= count; start += groupSize) {
            HWY_UNROLL(4)
            for (std::size_t offset = 0; offset < groupSize; offset += lanes) {
                storeVector<Which>({&inputs, start, offset}, immediate, out);
            }
        }
    }
    for (; start < count; start += lanes) {
        storeVector<Which>({&inputs, start, 0}, immediate, out);
    }
}

template <Op Which>
void runKernel(const KernelInputs& sharedInputs, std::uint32_t immediate, std::size_t count, std::uint32_t* out) {
    // The stores cannot alias a local copy, so its pointers can stay in registers.
    const KernelInputs inputs = sharedInputs;
    if constexpr (Which == Op::IntDivide) {
        for (std::size_t element = 0; element < count; ++element) {
            out[element] = flooredQuotient(inputs[0][element], inputs[1][element]);
        }
    } else {
        runOverVectors<Which>(inputs, immediate, count, out);
    }
}

constexpr auto firstKernelOp = static_cast<std::size_t>(Op::Add);
constexpr auto lastKernelOp = static_cast<std::size_t>(Op::Cellular);
constexpr std::size_t kernelCount = lastKernelOp - firstKernelOp + 1;

/// Instantiates the kernel of each instruction, in the order of `Op`.
template <std::size_t... Indices>
constexpr std::array<Kernel, kernelCount> makeKernelTable(std::index_sequence<Indices...> /*indices*/) {
    return {&runKernel<static_cast<Op>(firstKernelOp + Indices)>...};
}

}  // namespace

Kernel lookUpKernel(Op op) {
    static constexpr auto table = makeKernelTable(std::make_index_sequence<kernelCount>());
    if (op < Op::Add) {
        return nullptr;
    }
    return table[static_cast<std::size_t>(op) - firstKernelOp];
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

Kernel kernelFor(graphs::Op op) { return KILN_DISPATCH(lookUpKernel)(op); }

}  // namespace kiln
#endif
