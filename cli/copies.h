#pragma once

#include "report.h"

namespace kiln::cli {

/// Copies each asset's files to `folder/<asset name>/`, with its manifest. Files that are already right are not
/// touched.
/// The values of the `varied` inputs name a folder below that for each variant.
void writeCopies(const std::filesystem::path& folder, const std::vector<std::string>& varied, Report& report);

/// Creates a file for each material that is still the standard grey. It never overwrites one.
void writeMissingMaterials(Report& report);

}  // namespace kiln::cli
