// Reads the materials of a Wavefront OBJ file.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/imported_model.h"

namespace kiln::formats {

struct ObjMaterials {
    std::vector<ImportedMaterial> used;                   ///< The materials, in the order of their first use.
    std::map<std::string, int, std::less<>> indexByName;  ///< Indices into `used`, by the OBJ file's own spelling.
    std::set<std::string> leftOut;
};

/// Reads the MTL files that an OBJ file names, and the textures of the materials that it uses. Throws FormatError.
ObjMaterials readMaterials(std::string_view obj, const Companions& companions);

}  // namespace kiln::formats
