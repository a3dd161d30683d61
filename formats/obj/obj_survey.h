// A pass over an OBJ file that makes up for tinyobjloader, which reads what it cannot parse as zeros and counts a
// face's corners in one byte. The pass checks each line, and notes each face's size and material.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "obj/mtl_reader.h"

namespace kiln::formats {

struct ObjFace {
    std::uint32_t cornerCount = 0;
    int material = -1;
};

struct ObjSurvey {
    std::vector<ObjFace> faces;
    std::set<std::string> leftOut;  ///< This includes what the materials leave out.
    bool hasColors = false;
};

/// `materials` must have been read from the same text. Throws FormatError with the number of the line.
ObjSurvey surveyObj(std::string_view text, const ObjMaterials& materials);

}  // namespace kiln::formats
