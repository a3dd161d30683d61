// A graph with many quick variants, for tests of sweeps and caches.
#pragma once

#include "support/report.h"

namespace kiln::test {

/// Saves the graph as `g.procGraph`. Its output `rock` depends on the inputs, and its output `base` does not. A variant
/// with `rings` below 2 fails when it is planned.
void writeSweptGraph(const Project& project);

}  // namespace kiln::test
