// Draws a model as one placed mesh for each of its instances.
#include "preview/drawers.h"

namespace kiln::preview {
namespace {

/// A placement's transform lists its three axes and then its translation.
Affine affineOfPlacement(const runtime::Placement& placement) {
    const vec3 x = rowOf<3>(placement.transform, 0, {});
    const vec3 y = rowOf<3>(placement.transform, 1, {});
    const vec3 z = rowOf<3>(placement.transform, 2, {});
    return {.linear = {x, y, z}, .translation = rowOf<3>(placement.transform, 3, {})};
}

}  // namespace

void drawModel(const Layer& layer, double time, std::size_t level, Scene& scene) {
    const runtime::FramePtr frame = layer.frameAt(time, level);
    runtime::forEachPlacement(*frame, [&](const runtime::Placement& placement) {
        Affine transform = affineOfPlacement(placement);
        transform.translation += layer.offset;
        scene.meshes.push_back({.frame = frame,
                                .mesh = &frame->shapes[placement.shape].mesh,
                                .materials = layer.materials,
                                .transform = transform,
                                .tint = toVector(placement.color)});
    });
}

}  // namespace kiln::preview
