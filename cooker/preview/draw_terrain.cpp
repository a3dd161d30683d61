// Draws a terrain as a mesh over its samples.
#include "ops/mesh/lattice.h"
#include "preview/drawers.h"

namespace kiln::preview {
namespace {

struct TerrainMeshStorage {
    runtime::FramePtr samples;
    std::vector<std::uint32_t> indices;
    std::vector<Material> materials;
};

}  // namespace

void drawTerrain(const Layer& layer, double time, std::size_t level, Scene& scene) {
    constexpr std::size_t indicesPerCell = 6;
    const runtime::Grid grid = layer.output->grid.value();
    const std::size_t cellColumns = grid.columns - 1;
    const std::size_t cellRows = grid.rows - 1;

    const auto storage = std::make_shared<TerrainMeshStorage>();
    storage->samples = layer.frameAt(time, level);
    storage->indices.resize(cellColumns * cellRows * indicesPerCell);
    triangulateLattice(cellColumns, cellRows, 0, storage->indices.data());

    // A terrain's underside shows at its edges, and must not be marked as a mesh that is inside out.
    storage->materials = layer.materials;
    storage->materials.at(0).values.doubleSided = true;

    const runtime::Part everything{.indexCount = static_cast<std::uint32_t>(storage->indices.size())};
    runtime::Mesh mesh{.vertices = storage->samples->points,
                       .indexBytes = std::as_bytes(std::span(storage->indices)),
                       .indexSize = sizeof(std::uint32_t),
                       .parts = {everything}};
    addGeneratedMesh(layer, std::move(mesh), storage->materials, storage, scene);
}

}  // namespace kiln::preview
