// The meshes of a scene: where rays meet them, and what they are like there.
#pragma once

#include <map>

#include "modules/rays.h"
#include "preview/settings.h"
#include "system/module.h"

namespace kiln::preview {

/// All that shading needs to know of one place on a surface.
struct SurfacePoint {
    vec3 position{0};
    vec3 facing{0, 1, 0};  ///< The triangle's own normal, turned toward the ray.
    vec3 normal{0, 1, 0};
    vec3 color{1};
    vec3 emission{0};
    float alpha = 1;
    float metallic = 0;
    float roughness = 1;
    float occlusion = 1;
    float lift = 0;  ///< How far the smooth surface bulges above the triangle. Rays start from there.
    bool isAdditive = false;
    bool isUndrawnSide = false;  ///< It is the back of an opaque, single-sided triangle.
    bool isFineCutOut = false;   ///< The surface is a cut-out whose holes may be smaller than a pixel.

    /// The share of light that passes through the surface.
    float transmission() const { return isAdditive ? 1 : 1 - alpha; }
};

class Surfaces {
public:
    /// The scene must stay alive and unchanged until the next build.
    void build(const Scene& scene, const Settings& settings);

    const Rays& rays() const { return *rays_; }
    /// `pixelWidth` is the width of a pixel of the picture at the hit, in metres.
    SurfacePoint pointAt(const Hit& hit, vec3 direction, float pixelWidth) const;
    /// The share of light that gets along a ray, through clouds and transparent surfaces.
    float transmission(vec3 origin, vec3 direction, float distance) const;

private:
    /// The vertex attributes of one mesh. Those that it lacks are empty.
    struct Columns {
        std::span<const float> positions;
        std::span<const float> normals;
        std::span<const float> uvs;
        std::span<const float> tangents;
        std::span<const float> colors;
        const runtime::Column* legendColumn = nullptr;
    };

    /// What is prepared for each of the scene's placed meshes.
    struct Instance {
        const Columns* columns;
        mat3 normalTransform;
    };

    struct HitTriangle;

    static Columns columnsOf(const PlacedMesh& placed, const Legend& legend);
    HitTriangle triangleOf(const Hit& hit) const;
    float cloudTransmission(vec3 origin, vec3 direction, float distance) const;

    const Scene* scene_ = nullptr;
    bool isWireframe_ = false;
    bool areAllOpaque_ = true;
    std::unique_ptr<Rays> rays_ = system::module<RaysModule>().make();
    std::map<const runtime::Mesh*, Columns> columns_;
    std::vector<Instance> instances_;
};

}  // namespace kiln::preview
