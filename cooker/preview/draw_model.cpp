#include "preview/drawers.h"

namespace kiln::preview {

void drawModel(const Layer& layer, double time, std::size_t level, Scene& scene) {
    const runtime::FramePtr frame = layer.frameAt(time, level);
    runtime::forEachPlacement(*frame, [&](const runtime::Placement& placement) {
        const auto column = [&](std::size_t index) { return rowOf<3>(placement.transform, index, {}); };
        scene.meshes.push_back({frame,
                                &frame->shapes[placement.shape].mesh,
                                layer.materials,
                                {{column(0), column(1), column(2)}, column(3) + layer.offset},
                                toVector(placement.color)});
    });
}

}  // namespace kiln::preview
