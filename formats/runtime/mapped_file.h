#pragma once

#include <filesystem>
#include <optional>

#include "kiln/runtime/asset.h"

namespace kiln::runtime {

/// The whole file, read-only: mapped if it is large. It survives being deleted or renamed over.
/// Returns nothing if there is no such file, and throws a System failure if it cannot be read.
std::optional<FileBytes> mapFile(const std::filesystem::path& path);

}  // namespace kiln::runtime
