// Tidies the text of an OBJ file before anything parses it.
#pragma once

#include <string>
#include <string_view>

namespace kiln::formats {

/// Joins lines that end in a backslash, and blanks the comments and slashes that tinyobjloader would misread.
std::string tidyObjText(std::string_view source);

}  // namespace kiln::formats
