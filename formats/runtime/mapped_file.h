// Reads whole files. These are the loader's only operating-system calls.
#pragma once

#include <filesystem>
#include <optional>

#include "kiln/runtime/asset.h"

namespace kiln::runtime {

/// Maps a large file and copies a small one. The bytes stay valid if the file is deleted or renamed over.
/// Returns nothing if there is no such file, and throws a System failure if it cannot be read.
std::optional<FileBytes> mapFile(const std::filesystem::path& path);

}  // namespace kiln::runtime
