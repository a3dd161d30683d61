#include "sequence/component_encoder.h"

#include <algorithm>
#include <cmath>

namespace kiln::formats {
namespace {

using namespace runtime::sequence;
using Words = std::vector<std::uint32_t>;

constexpr std::uint32_t zigzag(std::uint32_t difference) { return (difference << 1U) ^ (0U - (difference >> 31U)); }

/// Steps are powers of two, so decoding is exact and the error is at most half a step.
std::int8_t quantise(std::span<const std::uint32_t> source, float precision, Words& words) {
    words.resize(source.size());
    if (precision > 1e-20F) {
        const int exponent = std::min(std::ilogb(precision) + 1, 60);
        const float perStep = std::ldexp(1.0F, -exponent);
        // Adding 1.5 * 2^23 rounds to an integer in the low bits, and keeps its exponent while that integer is small.
        constexpr float rounder = 12582912.0F;
        constexpr auto rounderBits = std::bit_cast<std::uint32_t>(rounder);
        std::uint32_t moved = 0;
        std::uint32_t* out = words.data();
        for (std::size_t row = 0; row < source.size(); ++row) {
            const auto bits = std::bit_cast<std::uint32_t>(std::bit_cast<float>(source[row]) * perStep + rounder);
            moved |= bits ^ rounderBits;
            out[row] = bits - rounderBits;
        }
        if (moved >> 23U == 0) {
            return static_cast<std::int8_t>(exponent);
        }
    }
    std::ranges::copy(source, words.begin());
    return lossless;
}

Predictor choosePredictor(const Words& words, const Track& track) {
    std::array<std::size_t, 4> costs{};
    const std::size_t stride = std::max<std::size_t>(1, words.size() / 128) | 1U;
    for (std::size_t row = 0; row < words.size(); row += stride) {
        const std::array<std::uint32_t, 4> predictions{0, row > 0 ? words[row - 1] : 0, track.value[row],
                                                       track.value[row] + track.change[row]};
        for (std::size_t at = 0; at < costs.size(); ++at) {
            costs[at] += static_cast<std::size_t>(std::bit_width(zigzag(words[row] - predictions[at])));
        }
    }
    // On a tie the previous frame wins: a column that stands still then costs nothing.
    const auto best = std::ranges::min_element(costs);
    return !track.fresh && costs[2] == *best ? Predictor::PreviousFrame : static_cast<Predictor>(best - costs.begin());
}

/// Returns the bitwise OR of all residuals.
std::uint32_t subtractPrediction(Predictor predictor, const Words& words, const Track& track, Words& residuals) {
    const std::size_t rows = words.size();
    residuals.resize(rows);
    const std::uint32_t* word = words.data();
    const std::uint32_t* value = track.value.data();
    const std::uint32_t* change = track.change.data();
    std::uint32_t* out = residuals.data();
    std::uint32_t any = 0;
    const auto subtract = [&](std::size_t first, std::size_t last, auto prediction) {
        for (std::size_t row = first; row < last; ++row) {
            out[row] = zigzag(word[row] - prediction(row));
            any |= out[row];
        }
    };
    const auto zero = [](std::size_t) { return 0U; };
    switch (predictor) {
        case Predictor::Zero: subtract(0, rows, zero); break;
        case Predictor::PreviousRow:
            subtract(0, std::min<std::size_t>(rows, 1), zero);
            subtract(1, rows, [=](std::size_t row) { return word[row - 1]; });
            break;
        case Predictor::PreviousFrame: subtract(0, rows, [=](std::size_t row) { return value[row]; }); break;
        case Predictor::Linear: subtract(0, rows, [=](std::size_t row) { return value[row] + change[row]; }); break;
    }
    return any;
}

std::vector<std::byte> pack(const Words& residuals, unsigned bits) {
    const std::size_t rows = residuals.size();
    std::vector<std::byte> packed(residualBytes(rows, bits));
    const std::uint32_t* in = residuals.data();
    if (bits == 4) {
        const std::size_t half = packed.size();
        packed.back() = static_cast<std::byte>(in[half - 1]);
        std::transform(in + half, in + rows, in, packed.data(),
                       [](std::uint32_t high, std::uint32_t low) { return static_cast<std::byte>(high << 4U | low); });
        return packed;
    }
    for (unsigned shift = 0; shift < bits; shift += 8) {
        std::transform(in, in + rows, packed.data() + shift / 8 * rows,
                       [shift](std::uint32_t residual) { return static_cast<std::byte>(residual >> shift); });
    }
    return packed;
}

}  // namespace

EncodedComponent encodeComponent(std::span<const std::uint32_t> source, float precision, std::uint32_t frame,
                                 bool startsGroup, const RowMatch& match, Track& track) {
    thread_local Words words;
    thread_local Words residuals;
    EncodedComponent encoded;
    encoded.exponent = quantise(source, precision, words);
    track.begin(frame, startsGroup, encoded.exponent, words.size(), match);
    encoded.predictor = choosePredictor(words, track);
    const auto width =
        static_cast<unsigned>(std::bit_width(subtractPrediction(encoded.predictor, words, track, residuals)));
    encoded.bits = static_cast<std::uint8_t>(width > 0 && width <= 4 ? 4 : (width + 7) / 8 * 8);
    encoded.residuals = pack(residuals, encoded.bits);
    track.finish(words, match);
    return encoded;
}

}  // namespace kiln::formats
