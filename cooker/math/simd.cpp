#include "math/simd.h"

#include <algorithm>
#include <atomic>

namespace kiln {
namespace {

std::atomic<Simd> limit = Simd::Avx512;

Simd detect() {
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("sse4.2")) {
        return Simd::Baseline;
    }
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2") ||
        !__builtin_cpu_supports("fma")) {
        return Simd::Sse4;
    }
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                   __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw")
               ? Simd::Avx512
               : Simd::Avx2;
#else
    return Simd::Baseline;
#endif
}

}  // namespace

Simd widestSimd() {
    static const Simd widest = detect();
    return widest;
}

void limitSimd(Simd widest) { limit = widest; }
Simd chosenSimd() { return std::min(widestSimd(), limit.load(std::memory_order_relaxed)); }

}  // namespace kiln
