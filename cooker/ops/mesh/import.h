#pragma once

#include "common/imported_model.h"
#include "values/geometry.h"

namespace kiln {

/// One mesh of all that a file shows, with its transforms applied. Parts without normals get them by `creaseDegrees`.
/// `graph` is for the `MaterialRef`s.
Mesh meshFrom(const formats::ImportedModel& model, float creaseDegrees, const std::string& graph);

}  // namespace kiln
