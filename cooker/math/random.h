// Random numbers are hashes of (seed, element, stream), so no element depends on another or on the order of work.
#pragma once

#include <cstdint>

namespace kiln {

constexpr std::uint32_t hashSpread = 0x9E3779B1;
constexpr std::uint32_t hashOffset = 0x7F4A7C15;
constexpr std::uint32_t hashFirst = 0x21F0AAAD;
constexpr std::uint32_t hashSecond = 0x735A2D97;

constexpr std::uint32_t mixHash(std::uint32_t state, std::uint32_t word) {
    std::uint32_t mixed = (state ^ word * hashSpread) + hashOffset;
    mixed = (mixed ^ mixed >> 16U) * hashFirst;
    mixed = (mixed ^ mixed >> 15U) * hashSecond;
    return mixed ^ mixed >> 15U;
}

/// The random numbers of one element. They are unrelated to those of `rand` with the same seed and id.
class Random {
public:
    constexpr Random(std::int32_t seed, std::uint64_t element)
        : state_(mixHash(mixHash(0x4B494C4E, static_cast<std::uint32_t>(seed)), static_cast<std::uint32_t>(element))) {}

    /// In [0, 1).
    constexpr float unit(std::uint32_t stream) const { return static_cast<float>(bits(stream) >> 8U) * 0x1p-24F; }
    constexpr std::uint32_t bits(std::uint32_t stream) const { return mixHash(state_, stream); }

private:
    std::uint32_t state_;
};

}  // namespace kiln
