// Picks among the versions of a function that Highway has compiled. Highway's own choice lives in its shared library,
// which spends 4 ms measuring a timer whenever it is loaded.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace kiln {

enum class Simd : std::uint8_t { Baseline, Sse4, Avx2, Avx512 };

/// Returns the widest instruction set that this CPU has.
Simd widestSimd();
/// The widest that both this CPU and the current context (context.h) allow.
Simd chosenSimd();

/// Returns the widest version that may run. `versions` is indexed by `Simd`, with null for any that was not compiled.
template <class Function>
Function chooseVersion(const std::array<Function, 4>& versions) {
    auto index = static_cast<std::size_t>(chosenSimd());
    while (versions[index] == nullptr) {
        --index;
    }
    return versions[index];
}

#if defined(__x86_64__)
/// Inlines all of `work` into a function that is compiled for AVX2.
template <class Work>
[[gnu::target("avx2"), gnu::flatten]] void withAvx2(const Work& work) {
    work();
}
#endif

/// Runs plain loops as the compiler has vectorised them for this CPU. The loops must not add across elements, because
/// the order of such a sum would depend on the vectors' width.
template <class Work>
void vectorised(const Work& work) {
#if defined(__x86_64__)
    if (chosenSimd() >= Simd::Avx2) {
        withAvx2(work);
        return;
    }
#endif
    work();
}

}  // namespace kiln

/// Expands to the version of the Highway function `name` that suits this CPU.
#define KILN_DISPATCH(name)                              \
    chooseVersion<decltype(&HWY_STATIC_DISPATCH(name))>( \
        {&HWY_STATIC_DISPATCH(name), HWY_CHOOSE_SSE4(name), HWY_CHOOSE_AVX2(name), HWY_CHOOSE_AVX3(name)})
