#pragma once

#include "report.h"

namespace kiln::cli {

/// `rock_field/count=100,seed=2`
std::filesystem::path folderOf(const CookedAsset& asset);

/// Copies each asset's files, with its manifest, to `folder/<asset name>/`, or for a variant to a folder below that
/// which its varied inputs name. Files that are already right are not touched, and those that an earlier cook wrote
/// there and nobody has changed since are removed. With `isBakeList` so are those of assets that have left the list.
/// Without a folder it does nothing.
void writeCopies(const std::filesystem::path& folder, Report& report, bool isBakeList = false);

}  // namespace kiln::cli
