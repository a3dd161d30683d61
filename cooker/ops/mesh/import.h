// Turning what a model file holds into a mesh.
#pragma once

#include "common/imported_model.h"
#include "values/geometry.h"

namespace kiln {

/// One mesh of all that a file shows, with its transforms applied. Parts without normals get them by `creaseDegrees`.
/// `graph` becomes the `MaterialRef::graph` of each material.
Mesh meshFrom(const formats::ImportedModel& model, float creaseDegrees, const std::string& graph);

}  // namespace kiln
