// Cooks a second time, to show that results depend on neither the threads nor the CPU.
#pragma once

#include "eval/trace.h"
#include "session/work.h"

namespace kiln::session {

/// Cooks the work again, on one thread with narrower SIMD, and fails the report if anything differs from the first
/// cook.
void verifyCook(const Work& work, const Trace& firstTrace, Sources& sources, DraftReport& report);

}  // namespace kiln::session
