// Traces rays through placed meshes, with Embree. Instances stay instances, and a mesh that the last scene also had
// keeps its BVH.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "preview/scene.h"

namespace kiln::preview {

struct Hit {
    float distance = 0;  ///< In lengths of the ray's direction.
    std::uint32_t mesh = 0;
    std::uint32_t triangle = 0;
    vec2 weights{0};  ///< The barycentric weights of the triangle's second and third corners.
};

class Rays {
public:
    Rays() = default;
    Rays(const Rays&) = delete;
    Rays& operator=(const Rays&) = delete;
    virtual ~Rays() = default;

    virtual void build(std::span<const PlacedMesh> meshes) = 0;
    virtual std::optional<Hit> trace(vec3 origin, vec3 direction, float from, float to) const = 0;
    virtual bool blocked(vec3 origin, vec3 direction, float to) const = 0;
};

struct RaysModule {
    static constexpr auto name = "rays";

    std::unique_ptr<Rays> (*make)();
};

}  // namespace kiln::preview
