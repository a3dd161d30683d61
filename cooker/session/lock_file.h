// kiln.lock, which stands beside a kiln.json. It is JSON with "kilnLock": 1, and under "assets" it has each variant of
// the bake list, with the digest of each of that variant's outputs.
#pragma once

#include "session/draft_report.h"

namespace kiln::session {

void writeLockFile(const std::filesystem::path& package, const DraftReport& report);

/// Reports each result that differs from the lock file. A shard does not report the variants that it lacks.
void checkLockFile(const std::filesystem::path& package, bool isShard, Sources& sources, DraftReport& report);

}  // namespace kiln::session
