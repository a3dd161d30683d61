// A SIMD function for each instruction of a tape.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "expression/tape.h"

namespace kiln {

/// The number of words in the widest vector that a kernel uses.
constexpr std::size_t widestVector = 16;
/// A kernel may read this many vectors at once, so a value that is the same for all elements must fill as many.
constexpr std::size_t vectorsAtOnce = 4;

/// One argument of a kernel. With a mask of all ones, each element has its own word. With a mask of 0, every element
/// reads from the start, where one word is repeated.
struct KernelInput {
    const std::uint32_t* words = nullptr;
    std::size_t mask = 0;

    std::uint32_t operator[](std::size_t index) const { return words[index & mask]; }
};

using KernelInputs = std::array<KernelInput, 6>;

/// Runs one instruction over `count` elements. It reads and writes whole vectors, so it may touch 15 more words.
using Kernel = void (*)(const KernelInputs& inputs, std::uint32_t immediate, std::size_t count, std::uint32_t* out);

/// Returns the kernel that suits this CPU. Constants, loads and node reads have no kernel, and give null.
Kernel kernelFor(graphs::Op op);

}  // namespace kiln
