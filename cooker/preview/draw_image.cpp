#include "preview/drawers.h"

namespace kiln::preview {

void drawImage(const Layer& layer, double /*time*/, std::size_t /*level*/, Scene& scene) {
    scene.pictures.push_back(layer.texture(layer.output->levels.at(0).file, false));
}

}  // namespace kiln::preview
