#include "math/simd.h"

#include <algorithm>

#include "math/context.h"

namespace kiln {
namespace {

Simd detectWidestSimd() {
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("sse4.2")) {
        return Simd::Baseline;
    }

    const bool hasAvx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                         __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
    if (!hasAvx2) {
        return Simd::Sse4;
    }

    const bool hasAvx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
    return hasAvx512 ? Simd::Avx512 : Simd::Avx2;
#else
    return Simd::Baseline;
#endif
}

}  // namespace

Simd widestSimd() {
    static const Simd widest = detectWidestSimd();
    return widest;
}

Simd chosenSimd() { return std::min(widestSimd(), currentContext().widestSimd); }

}  // namespace kiln
