#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "expression/tape.h"

namespace kiln {

/// The widest vector that a kernel uses, in words.
constexpr std::size_t widestVector = 16;
constexpr std::size_t vectorsAtOnce = 4;  ///< A value that is the same for all elements fills this many vectors.

/// A run of words, or with a mask of 0 one vector of equal words that stands for all.
struct KernelInput {
    const std::uint32_t* words = nullptr;
    std::size_t mask = 0;

    std::uint32_t operator[](std::size_t index) const { return words[index & mask]; }
};

using KernelInputs = std::array<KernelInput, 6>;

/// Runs one instruction over `count` elements. It reads and writes whole vectors, so up to 15 words further.
using Kernel = void (*)(const KernelInputs& inputs, std::uint32_t immediate, std::size_t count, std::uint32_t* out);

/// For this CPU. Null for the instructions that bring values in.
Kernel kernelFor(graphs::Op op);

}  // namespace kiln
