// Names the folder into which a variant's copies and exports go.
#pragma once

#include <filesystem>

#include "eval/cook.h"

namespace kiln::session {

/// The asset's name and, below that, the varied inputs with their values, as in `rock_field/count=100,seed=2`.
std::filesystem::path variantFolderOf(const CookedAsset& asset);

}  // namespace kiln::session
