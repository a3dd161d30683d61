// One frame of a volume, as a dense grid that the renderer marches through.
#pragma once

#include "values/voxels.h"

namespace kiln::preview {

struct Cloud {
    struct Appearance {
        vec3 color{0};
        vec3 glow{0};  ///< The light that a metre of the cell gives off.
    };

    /// A range of distances along a ray. It is empty unless `enter` is below `leave`.
    struct Stretch {
        float enter;
        float leave;
    };

    /// The part of a ray that is within the grid. Distances are in lengths of `direction`.
    Stretch stretchOf(vec3 origin, vec3 direction, float distance) const;
    /// The share of light that gets along a ray.
    float transmission(vec3 origin, vec3 direction, float distance) const;

    CellGrid grid;                  ///< It has an empty cell on each side.
    std::vector<float> extinction;  ///< For each cell, the optical depth of a metre.
    std::vector<Appearance> appearance;
    vec3 glowCentre{0};  ///< Where the lamp stands that shines all of the cloud's glow on other things.
};

}  // namespace kiln::preview
