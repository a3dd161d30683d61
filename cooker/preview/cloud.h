#pragma once

#include "values/voxels.h"

namespace kiln::preview {

/// One frame of a volume, as the renderer marches through it.
struct Cloud {
    struct Stuff {
        vec3 color{0};
        vec3 glow{0};  ///< The light that a metre of it gives off.
    };

    /// The part of a ray that is within the grid. It is empty if the first is not below the second.
    std::pair<float, float> stretchOf(vec3 origin, vec3 direction, float distance) const;
    /// The share of light that gets along a ray.
    float transmission(vec3 origin, vec3 direction, float distance) const;

    CellGrid grid;                 ///< With an empty cell on each side.
    std::vector<float> thickness;  ///< What a metre of it takes from light.
    std::vector<Stuff> stuff;
    vec3 shineFrom{0};  ///< The middle of its glow, and all of that as one lamp.
    vec3 shine{0};
};

}  // namespace kiln::preview
