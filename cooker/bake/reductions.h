// Simplifies meshes for levels of detail, and keeps the results for large meshes in the cache.
//
// They are stored as "KLOD", u32 version, and for each level: f32 error, f32 crease angle, and its indices and its
// materials as texts.
#pragma once

#include <functional>

#include "cache/store.h"
#include "ops/mesh/simplify.h"

namespace kiln {

struct LevelOptions {
    /// If set, expensive reductions are kept here, keyed by their mesh's content.
    const Store* store = nullptr;
    /// Whether reductions that are already in the store may be used.
    bool reuse = true;
    /// A mesh with a textured material keeps its UV seams.
    std::function<bool(const MaterialRef&)> isTextured;
};

/// Returns one reduction for each share of the mesh's triangles.
std::vector<Reduction> findOrComputeReductions(const Mesh& mesh, const std::vector<float>& shares,
                                               const LevelOptions& options);

}  // namespace kiln
