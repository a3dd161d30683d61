// `--verify`: cooks a second time, to show that results depend on neither the threads nor the CPU.
#pragma once

#include "eval/trace.h"
#include "work.h"

namespace kiln::cli {

/// Cooks the work again, on one thread with narrower SIMD, and fails the report if anything differs from the first
/// cook.
void verifyCook(const Work& work, const Trace& firstTrace, Sources& sources, Report& report);

}  // namespace kiln::cli
