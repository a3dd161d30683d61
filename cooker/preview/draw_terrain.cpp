#include "ops/mesh/lattice.h"
#include "preview/drawers.h"

namespace kiln::preview {

void drawTerrain(const Layer& layer, double time, std::size_t level, Scene& scene) {
    struct Storage {
        runtime::FramePtr samples;
        std::vector<std::uint32_t> indices;
        std::vector<Material> materials;
    };
    const runtime::Grid grid = layer.output->grid.value();
    const auto storage = std::make_shared<Storage>(Storage{
        layer.frameAt(time, level), std::vector<std::uint32_t>(std::size_t{grid.columns - 1} * (grid.rows - 1) * 6)});
    storage->materials = layer.materials;
    storage->materials.at(0).values.doubleSided = true;  // Its underside shows at the edges, and is no mistake.
    triangulateLattice(grid.columns - 1, grid.rows - 1, 0, storage->indices.data());
    const runtime::Mesh mesh{storage->samples->points,
                             std::as_bytes(std::span(storage->indices)),
                             4,
                             {{0, 0, static_cast<std::uint32_t>(storage->indices.size())}}};
    const auto frame = std::make_shared<const runtime::Frame>(runtime::Frame{{{mesh, {}, {}}}, {}, storage});
    scene.meshes.push_back({frame, &frame->shapes[0].mesh, storage->materials, {mat3(1), layer.offset}});
}

}  // namespace kiln::preview
