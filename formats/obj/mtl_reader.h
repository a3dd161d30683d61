#pragma once

#include <set>

#include "common/imported_model.h"

namespace kiln::formats {

struct ObjMaterials {
    std::vector<ImportedMaterial> used;               ///< In the order of their first use.
    std::map<std::string, int, std::less<>> numbers;  ///< In `used`, by the name as the OBJ file spells it.
    std::set<std::string> leftOut;
};

/// Reads the MTL files that an OBJ file names, and the textures of the materials that it uses. Throws FormatError.
ObjMaterials readMaterials(std::string_view obj, const Companions& companions);

}  // namespace kiln::formats
