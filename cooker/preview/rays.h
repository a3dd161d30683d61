#pragma once

#include <memory>

#include "preview/scene.h"

namespace kiln::preview {

struct Hit {
    float distance = 0;  ///< In lengths of the ray's direction.
    std::uint32_t mesh = 0;
    std::uint32_t triangle = 0;
    vec2 weights{0};  ///< Of the second and third corners.
};

/// Traces rays through placed meshes, with Embree. Instances stay instances, and a mesh that the last scene also had
/// keeps its search tree.
class Rays {
public:
    Rays();

    void build(std::span<const PlacedMesh> meshes);
    std::optional<Hit> trace(vec3 origin, vec3 direction, float from, float to) const;
    bool blocked(vec3 origin, vec3 direction, float to) const;

private:
    struct State;
    std::shared_ptr<State> state_;
};

}  // namespace kiln::preview
