#pragma once

#include "export/export.h"
#include "selection.h"

namespace kiln::cli {

/// Exports one cooked variant into a folder. What an earlier export of that kind wrote there and nobody has changed
/// since is removed, unless this one writes it too.
void writeExport(const CookedAsset& asset, const graphs::Graph& graph, const exports::Request& request,
                 const std::filesystem::path& folder, Report& report);

/// Removes what `writeListedExports` wrote into a variant's folder, and nobody has changed since.
void removeExports(const std::filesystem::path& folder);

/// What a bake list asks for, each in a folder of the format's name beside the variant's copies.
void writeListedExports(const Work& work, const std::filesystem::path& root, Report& report);

}  // namespace kiln::cli
