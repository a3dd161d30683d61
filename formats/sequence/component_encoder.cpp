#include "sequence/component_encoder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace kiln::formats {
namespace {

namespace sequence = runtime::sequence;

/// Maps the differences 0, -1, 1, -2, 2... to 0, 1, 2, 3, 4..., so that small ones of either sign need few bits.
constexpr std::uint32_t zigzag(std::uint32_t difference) {
    const std::uint32_t signMask = 0U - (difference >> (sequence::wordBits - 1));
    return (difference << 1U) ^ signMask;
}

/// Turns a component's values into the words that are stored: whole multiples of a step, or the values' own bits.
/// Steps are powers of two, so decoding is exact and the error is at most half a step.
class Quantiser {
public:
    Quantiser(std::span<const std::uint32_t> source, float precision) {
        constexpr float finestPrecision = 1e-20F;
        constexpr int largestExponent = 60;
        if (precision > finestPrecision) {
            const int exponent = std::min(std::ilogb(precision) + 1, largestExponent);
            stepsPerUnit_ = std::ldexp(1.0F, -exponent);
            if (canRoundAll(source)) {
                exponent_ = static_cast<std::int8_t>(exponent);
            }
        }
    }

    /// The exponent of the step, or `lossless`.
    std::int8_t exponent() const { return exponent_; }
    std::uint32_t wordOf(std::uint32_t bits) const {
        return exponent_ == sequence::lossless ? bits : biasedSteps(bits) - biasBits;
    }

private:
    // Adding 1.5 * 2^23 rounds a small float to an integer in the low bits of the sum. A float that is too large
    // changes the sum's exponent instead.
    static constexpr float roundingBias = 12582912.0F;
    static constexpr auto biasBits = std::bit_cast<std::uint32_t>(roundingBias);

    std::uint32_t biasedSteps(std::uint32_t bits) const {
        return std::bit_cast<std::uint32_t>(std::bit_cast<float>(bits) * stepsPerUnit_ + roundingBias);
    }

    bool canRoundAll(std::span<const std::uint32_t> source) const {
        constexpr unsigned mantissaBits = 23;
        std::uint32_t changedBits = 0;
        for (const std::uint32_t bits : source) {
            changedBits |= biasedSteps(bits) ^ biasBits;
        }
        return (changedBits >> mantissaBits) == 0;
    }

    float stepsPerUnit_ = 1;
    std::int8_t exponent_ = sequence::lossless;
};

std::size_t residualCost(std::uint32_t word, std::uint32_t prediction) {
    return static_cast<std::size_t>(std::bit_width(zigzag(word - prediction)));
}

/// Picks the predictor whose residuals need the fewest bits on a sample of the rows.
sequence::Predictor choosePredictor(std::span<const std::uint32_t> source, Quantiser quantiser,
                                    const sequence::Track& track) {
    constexpr std::size_t sampledRows = 128;
    // An odd stride does not fall into step with data that repeats at a power of two.
    const std::size_t stride = (source.size() / sampledRows) | 1U;

    std::size_t zeroCost = 0;
    std::size_t previousRowCost = 0;
    std::size_t previousFrameCost = 0;
    std::size_t linearCost = 0;
    for (std::size_t row = 0; row < source.size(); row += stride) {
        const std::uint32_t word = quantiser.wordOf(source[row]);
        const std::uint32_t previousRow = row > 0 ? quantiser.wordOf(source[row - 1]) : 0;
        zeroCost += residualCost(word, 0);
        previousRowCost += residualCost(word, previousRow);
        previousFrameCost += residualCost(word, track.value[row]);
        linearCost += residualCost(word, track.value[row] + track.change[row]);
    }

    // On a tie the previous frame wins, because a column that stands still then costs nothing.
    const std::size_t leastCost = std::min({zeroCost, previousRowCost, previousFrameCost, linearCost});
    if (!track.fresh && previousFrameCost == leastCost) {
        return sequence::Predictor::PreviousFrame;
    }
    if (zeroCost == leastCost) {
        return sequence::Predictor::Zero;
    }
    if (previousRowCost == leastCost) {
        return sequence::Predictor::PreviousRow;
    }
    // A fresh track predicts only zeros, so its previous frame never beats `Zero`.
    return sequence::Predictor::Linear;
}

/// Rows are encoded in blocks that stay in the CPU's fastest cache from the first step to the last.
constexpr std::size_t rowsPerBlock = 1024;

/// One block of rows on its way from words to residuals.
struct RowBlock {
    std::size_t first = 0;
    std::size_t count = 0;
    /// The words begin at 1, after the last word of the block before.
    std::array<std::uint32_t, rowsPerBlock + 1> words{};
    std::array<std::uint32_t, rowsPerBlock> residuals{};
};

void readNextBlock(std::span<const std::uint32_t> source, Quantiser quantiser, RowBlock& block) {
    block.words[0] = block.words[block.count];
    block.first += block.count;
    block.count = std::min(rowsPerBlock, source.size() - block.first);

    const std::span<const std::uint32_t> rows = source.subspan(block.first, block.count);
    for (std::size_t row = 0; row < rows.size(); ++row) {
        block.words[row + 1] = quantiser.wordOf(rows[row]);
    }
}

/// Writes a residual for every word, and returns the bitwise OR of those residuals.
template <class PredictionOf>
std::uint32_t subtractEach(RowBlock& block, PredictionOf predictionOf) {
    const std::size_t count = block.count;
    std::uint32_t usedBits = 0;
    for (std::size_t row = 0; row < count; ++row) {
        const std::uint32_t residual = zigzag(block.words[row + 1] - predictionOf(row));
        block.residuals[row] = residual;
        usedBits |= residual;
    }
    return usedBits;
}

std::uint32_t subtractPrediction(sequence::Predictor predictor, const sequence::Track& track, RowBlock& block) {
    const std::uint32_t* previousRows = block.words.data();
    const std::uint32_t* values = &track.value[block.first];
    const std::uint32_t* changes = &track.change[block.first];
    switch (predictor) {
        case sequence::Predictor::PreviousRow:
            return subtractEach(block, [=](std::size_t row) { return previousRows[row]; });
        case sequence::Predictor::PreviousFrame:
            return subtractEach(block, [=](std::size_t row) { return values[row]; });
        case sequence::Predictor::Linear:
            return subtractEach(block, [=](std::size_t row) { return values[row] + changes[row]; });
        default: return subtractEach(block, [](std::size_t /*row*/) { return 0U; });
    }
}

/// Does for one block what `Track::finish` does for a reader, except for the rows that are new.
void addToHistory(const RowBlock& block, sequence::Track& track) {
    const std::size_t count = block.count;
    const std::uint32_t* words = &block.words[1];
    std::uint32_t* values = &track.value[block.first];
    std::uint32_t* changes = &track.change[block.first];
    const std::uint32_t keptBits = track.fresh ? 0 : UINT32_MAX;
    for (std::size_t row = 0; row < count; ++row) {
        changes[row] = (words[row] - values[row]) & keptBits;
        values[row] = words[row];
    }
}

/// The narrowest width of the format that holds these bits: none, a nibble, or whole bytes.
std::uint8_t residualWidthFor(std::uint32_t usedBits) {
    const auto needed = static_cast<std::size_t>(std::bit_width(usedBits));
    if (needed > 0 && needed <= sequence::nibbleBits) {
        return sequence::nibbleBits;
    }
    return static_cast<std::uint8_t>(runtime::alignedUp(needed, sequence::byteBits));
}

/// Writes each byte of the block's residuals into its plane. A plane is added when the first residual needs it.
void addToBytePlanes(const RowBlock& block, std::uint32_t usedBits, std::size_t rows, std::vector<std::byte>& planes) {
    const std::size_t planeCount =
        runtime::alignedUp(static_cast<std::size_t>(std::bit_width(usedBits)), sequence::byteBits) / sequence::byteBits;
    planes.resize(std::max(planes.size(), planeCount * rows));

    const std::size_t count = block.count;
    for (std::size_t plane = 0; plane < planeCount; ++plane) {
        std::byte* bytes = &planes[plane * rows + block.first];
        const auto shift = static_cast<unsigned>(plane * sequence::byteBits);
        for (std::size_t row = 0; row < count; ++row) {
            bytes[row] = static_cast<std::byte>(block.residuals[row] >> shift);
        }
    }
}

/// Folds the second half of one plane into the high nibbles of its first half.
void packNibbles(std::vector<std::byte>& plane) {
    const std::size_t packedSize = sequence::residualBytes(plane.size(), sequence::nibbleBits);
    const std::span<const std::byte> secondHalf = std::span(plane).subspan(packedSize);
    std::byte* firstHalf = plane.data();
    for (std::size_t row = 0; row < secondHalf.size(); ++row) {
        firstHalf[row] |= secondHalf[row] << sequence::nibbleBits;
    }
    plane.resize(packedSize);
}

EncodedComponent encodeComponentPlainly(std::span<const std::uint32_t> source, float precision, std::uint32_t frame,
                                        bool startsGroup, const sequence::RowMatch& match, sequence::Track& track) {
    const Quantiser quantiser(source, precision);
    EncodedComponent encoded;
    encoded.exponent = quantiser.exponent();
    track.begin(frame, startsGroup, encoded.exponent, source.size(), match);
    encoded.predictor = choosePredictor(source, quantiser, track);

    RowBlock block;
    std::uint32_t usedBits = 0;
    while (block.first + block.count < source.size()) {
        readNextBlock(source, quantiser, block);
        const std::uint32_t blockBits = subtractPrediction(encoded.predictor, track, block);
        addToBytePlanes(block, blockBits, source.size(), encoded.residuals);
        addToHistory(block, track);
        usedBits |= blockBits;
    }
    for (const std::uint32_t row : match.newRows) {
        track.change[row] = 0;
    }

    encoded.bits = residualWidthFor(usedBits);
    if (encoded.bits == sequence::nibbleBits) {
        packNibbles(encoded.residuals);
    }
    return encoded;
}

#if defined(__x86_64__)
/// The same code with wider vectors, which give the same words.
template <class... Arguments>
[[gnu::target("avx2"), gnu::flatten]] EncodedComponent encodeComponentWithAvx2(Arguments&... arguments) {
    return encodeComponentPlainly(arguments...);
}
#endif

}  // namespace

EncodedComponent encodeComponent(std::span<const std::uint32_t> source, float precision, std::uint32_t frame,
                                 bool startsGroup, const sequence::RowMatch& match, sequence::Track& track) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2")) {
        return encodeComponentWithAvx2(source, precision, frame, startsGroup, match, track);
    }
#endif
    return encodeComponentPlainly(source, precision, frame, startsGroup, match, track);
}

}  // namespace kiln::formats
