#pragma once

#include "report.h"

namespace kiln::cli {

/// Copies each asset's files to `folder/<asset name>/`, with its manifest. Files that are already right are not
/// touched.
void writeCopies(const std::filesystem::path& folder, Report& report);

/// Creates a file for each material that is still the standard grey. It never overwrites one.
void writeMissingMaterials(Report& report);

}  // namespace kiln::cli
