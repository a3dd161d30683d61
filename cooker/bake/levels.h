#pragma once

#include "bake/settings.h"
#include "cache/records.h"

namespace kiln {

struct ModelLevel {
    Geometry geometry;
    std::uint64_t triangles = 0;
    float error = 0;
};

struct LevelOptions {
    const Store* store =
        nullptr;  ///< If set, expensive reductions are looked up and kept here by their mesh's content.
    bool reuse = true;
    std::function<bool(const MaterialRef&)> isTextured;
};

/// Level 0 and one for each of the output's `lods`, authored or reduced. Throws InputError if they do not fit together.
std::vector<ModelLevel> buildLevels(const Geometry& model, const BakeSettings& settings, const LevelOptions& options,
                                    std::vector<Warning>& warnings);

/// Counts each copy of an instanced mesh: with `perNode` 1 and `perTriangle` 0 it counts glTF nodes.
double countPlaced(const Geometry& model, double perNode, double perTriangle);

}  // namespace kiln
