// A drawer turns one kind of output into the things that a scene holds. A new kind needs one more of them.
#pragma once

#include "preview/scene.h"

namespace kiln::preview {

/// One output of one asset.
struct Layer {
    runtime::Asset asset;
    const runtime::Output* output = nullptr;
    vec3 offset{0};  ///< Its origin, seen from the picture's.
    std::vector<Material> materials;

    /// Throws if the loader fails. A layer with fewer levels gives its last.
    runtime::FramePtr frameAt(double time, std::size_t level) const;
    TexturePtr texture(const std::optional<runtime::Blob>& blob, bool isData) const;
};

using Drawer = void (*)(const Layer& layer, double time, std::size_t level, Scene& scene);

void drawModel(const Layer& layer, double time, std::size_t level, Scene& scene);
void drawPoints(const Layer& layer, double time, std::size_t level, Scene& scene);
void drawImage(const Layer& layer, double time, std::size_t level, Scene& scene);

void drawTerrain(const Layer& layer, double time, std::size_t level, Scene& scene);

void drawField(const Layer& layer, double time, std::size_t level, Scene& scene);

void drawVolume(const Layer& layer, double time, std::size_t level, Scene& scene);
void drawVoxels(const Layer& layer, double time, std::size_t level, Scene& scene);

/// In the order of `runtime::OutputKind`.
constexpr std::array<Drawer, 7> drawers{drawModel, drawPoints, drawImage, drawTerrain,
                                        drawField, drawVolume, drawVoxels};

}  // namespace kiln::preview
