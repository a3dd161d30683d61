// Captions for the cells of a sheet.
#pragma once

#include "image/image_file.h"

namespace kiln::preview {

/// Writes a line of ASCII text on a dark band across the top of a picture.
void drawLabel(formats::Pixels8& picture, std::string text);

}  // namespace kiln::preview
