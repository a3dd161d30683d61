// Gathers the files of the engine shader that a material names.
#pragma once

#include "procgraph/material.h"

namespace kiln::graphs {

/// Reads the shader and follows each `#include "file"`. Includes in angle brackets are the engine's own.
/// A file that cannot be read is reported, and ends the search.
std::vector<ShaderSource> readShaderFiles(const std::filesystem::path& file, const Location& namedAt,
                                          Workspace& workspace, Diagnostics& diagnostics);

}  // namespace kiln::graphs
