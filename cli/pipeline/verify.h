#pragma once

#include "eval/trace.h"
#include "selection.h"

namespace kiln::cli {

/// Cooks the work again on one thread with narrower SIMD, and fails the report if anything is not as in `first`.
void verifyCook(const Work& work, const Trace& first, Sources& sources, Report& report);

}  // namespace kiln::cli
