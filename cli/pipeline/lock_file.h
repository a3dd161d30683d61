// kiln.lock, beside a kiln.json: JSON with "kilnLock": 1, and under "assets" each variant of the bake list with the
// digest of each of its outputs.
#pragma once

#include "report.h"

namespace kiln::cli {

void writeLockFile(const std::filesystem::path& package, const Report& report);

/// Reports each result that is not as the lock file has it. A shard says nothing of variants that it lacks.
void checkLockFile(const std::filesystem::path& package, bool isShard, Sources& sources, Report& report);

}  // namespace kiln::cli
