// Picks among the versions of a function that Highway has compiled. Highway's own choice lives in its shared library,
// which spends 4 ms measuring a timer whenever it is loaded.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace kiln {

enum class Simd : std::uint8_t { Baseline, Sse4, Avx2, Avx512 };

/// The widest that this CPU has.
Simd widestSimd();
/// To compare them: none wider is used from now on.
void limitSimd(Simd widest);
Simd chosenSimd();

/// `versions` has a null for each kind that was not compiled.
template <class Function>
Function chooseVersion(const std::array<Function, 4>& versions) {
    auto kind = static_cast<std::size_t>(chosenSimd());
    while (versions[kind] == nullptr) {
        --kind;
    }
    return versions[kind];
}

#if defined(__x86_64__)
template <class Work>
[[gnu::target("avx2"), gnu::flatten]] void withAvx2(const Work& work) {
    work();
}
#endif

/// Runs plain loops as the compiler has vectorised them for this CPU. They must not add across elements.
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

#define KILN_DISPATCH(name)                              \
    chooseVersion<decltype(&HWY_STATIC_DISPATCH(name))>( \
        {&HWY_STATIC_DISPATCH(name), HWY_CHOOSE_SSE4(name), HWY_CHOOSE_AVX2(name), HWY_CHOOSE_AVX3(name)})
