// Writes exports into folders. An exported file is removed only if Kiln wrote it and nobody has changed it.
#pragma once

#include "export/export.h"
#include "session/work.h"

namespace kiln::session {

/// Exports one cooked variant into a folder. A file that an earlier export of the same kind wrote there is removed,
/// unless this export writes it too.
void writeExport(const CookedAsset& asset, const graphs::Graph& graph, const exports::Request& request,
                 const std::filesystem::path& folder, DraftReport& report);

/// Writes the exports that a bake list asks for. Each goes into a folder of the format's name, beside the variant's
/// copies.
void writeListedExports(const Work& work, const std::filesystem::path& root, DraftReport& report);

/// Removes what `writeListedExports` wrote into a variant's folder.
void removeExports(const std::filesystem::path& variantFolder);

}  // namespace kiln::session
