// Writes a cook's profile in the trace format that Chrome and Perfetto open.
#pragma once

#include "eval/profile.h"
#include "session/call.h"

namespace kiln::session {

/// Does nothing if `file` is empty.
void writeChromeTrace(const Profile& profile, const std::filesystem::path& file, Call& call);

}  // namespace kiln::session
