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
    float lift = 0;  ///< How far the smooth surface bulges above the triangle; rays start from there.
    bool adds = false;
};

/// The meshes of a scene: where rays meet them, and what they are like there.
class Surfaces {
public:
    /// The scene must outlive its use here.
    void build(const Scene& scene, const Settings& settings);

    const Rays& rays() const { return *rays_; }
    /// `pixelWidth` is that of a pixel of the picture at the hit, in metres.
    SurfacePoint at(const Hit& hit, vec3 direction, float pixelWidth) const;
    /// The share of light that gets along a ray, through what is transparent.
    float transmission(vec3 origin, vec3 direction, float distance) const;

private:
    struct Columns {
        std::span<const float> positions, normals, uvs, tangents, colors;
        const runtime::Column* shown = nullptr;
    };
    struct Copy {
        const Columns* columns;
        mat3 forNormals;
    };
    struct Triangle;

    static void applyMaterial(const Triangle& triangle, const Material& material, float pixelWidth,
                              SurfacePoint& point);
    void showData(const Triangle& triangle, const Columns& columns, SurfacePoint& point) const;

    const Scene* scene_ = nullptr;
    bool wireframe_ = false;
    bool allOpaque_ = true;
    std::unique_ptr<Rays> rays_ = system::module<RaysModule>().make();
    std::map<const runtime::Mesh*, Columns> columns_;
    std::vector<Copy> copies_;
};

}  // namespace kiln::preview
