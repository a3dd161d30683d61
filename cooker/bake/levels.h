// Builds a model's levels of detail, from authored triangles or by simplification.
#pragma once

#include "bake/reductions.h"
#include "bake/settings.h"
#include "cache/records.h"

namespace kiln {

struct ModelLevel {
    Geometry geometry;
    std::uint64_t triangles = 0;
    float error = 0;
};

/// Level 0 and one for each of the output's `lods`, authored or reduced. Throws InputError if they do not fit together.
std::vector<ModelLevel> buildLevels(const Geometry& model, const BakeSettings& settings, const LevelOptions& options,
                                    std::vector<Warning>& warnings);

/// Sums a cost over the model with its instances multiplied out: `perNode` for each copy of a shape, and `perTriangle`
/// for each triangle of each copy.
double countPlaced(const Geometry& model, double perNode, double perTriangle);

}  // namespace kiln
