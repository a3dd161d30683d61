// Random numbers are hashes of (seed, element, stream), so no element depends on another or on the order of work.
#pragma once

#include <cstdint>

namespace kiln {

// The constants of `mixHash`, which its SIMD version in noise-inl.h shares.
constexpr std::uint32_t hashWordMultiplier = 0x9E3779B1;
constexpr std::uint32_t hashOffset = 0x7F4A7C15;
constexpr std::uint32_t hashFirstMultiplier = 0x21F0AAAD;
constexpr std::uint32_t hashSecondMultiplier = 0x735A2D97;

/// Mixes one more word into the state of a hash.
constexpr std::uint32_t mixHash(std::uint32_t state, std::uint32_t word) {
    std::uint32_t mixed = (state ^ (word * hashWordMultiplier)) + hashOffset;
    mixed = (mixed ^ (mixed >> 16U)) * hashFirstMultiplier;
    mixed = (mixed ^ (mixed >> 15U)) * hashSecondMultiplier;
    return mixed ^ (mixed >> 15U);
}

/// The random numbers of one element. They are unrelated to those of `rand` with the same seed and id.
class Random {
public:
    constexpr Random(std::int32_t seed, std::uint64_t element) {
        state_ = mixHash(state_, static_cast<std::uint32_t>(seed));
        state_ = mixHash(state_, static_cast<std::uint32_t>(element));
    }

    /// Returns a number in [0, 1).
    constexpr float unit(std::uint32_t stream) const {
        const std::uint32_t top24Bits = bits(stream) >> 8U;
        return static_cast<float>(top24Bits) * 0x1p-24F;
    }

    constexpr std::uint32_t bits(std::uint32_t stream) const { return mixHash(state_, stream); }

private:
    std::uint32_t state_ = 0x4B494C4E;  ///< The hash starts from "KILN" in ASCII.
};

}  // namespace kiln
