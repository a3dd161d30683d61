#pragma once

#include <map>

#include "common/views.h"
#include "kiln/runtime/asset.h"

namespace kiln::formats {

/// Each file of a pack by its path in a cache, with the way to its bytes, so that only one is open at a time.
using PackContents = std::map<std::string, std::function<runtime::FileBytes()>>;

/// Writes the format of runtime/pack_format.h.
void writePack(const PackContents& contents, const Sink& sink);

}  // namespace kiln::formats
