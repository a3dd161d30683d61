// Draws voxels as a mesh of their outer faces.
#include "common/imported_model.h"
#include "ops/voxels/faces.h"
#include "preview/drawers.h"
#include "values/loaded.h"

namespace kiln::preview {
namespace {

constexpr std::array<const char*, 3> voxelMeshAttributes{"position", "normal", "color"};

struct VoxelMeshStorage {
    std::array<std::vector<float>, voxelMeshAttributes.size()> columns;
    std::vector<std::uint32_t> indices;
    std::vector<Material> materials;
};

/// The cooker keeps each component in an array of its own, and the runtime keeps each row's components together.
std::vector<float> interleavedFloats(const Column& column) {
    const std::size_t width = column.width();
    std::vector<float> interleaved(column.size() * width);
    for (std::size_t component = 0; component < width; ++component) {
        const auto values = column.floats(component);
        for (std::size_t row = 0; row < values.size(); ++row) {
            interleaved[row * width + component] = values[row];
        }
    }
    return interleaved;
}

runtime::Table storeVoxelVertices(const Mesh& faces, VoxelMeshStorage& storage) {
    runtime::Table vertices{.rows = faces.vertices.size};
    for (std::size_t attribute = 0; attribute < voxelMeshAttributes.size(); ++attribute) {
        const char* name = voxelMeshAttributes[attribute];
        const Column& column = faces.vertices.at(name);
        std::vector<float>& stored = storage.columns[attribute];
        stored = interleavedFloats(column);
        vertices.columns.push_back({.name = name,
                                    .type = static_cast<runtime::ColumnType>(column.type),
                                    .bytes = std::as_bytes(std::span(stored))});
    }
    return vertices;
}

/// Stores the materials, and the indices sorted by material. Returns a part for each material.
std::vector<runtime::Part> storeVoxelParts(const Mesh& faces, VoxelMeshStorage& storage) {
    std::vector<runtime::Part> parts;
    for (std::uint32_t material = 0; material < faces.materials.size(); ++material) {
        const auto firstIndex = static_cast<std::uint32_t>(storage.indices.size());
        for (std::size_t corner = 0; corner < faces.indices.size(); ++corner) {
            if (faces.materialOf(corner / 3) == material) {
                storage.indices.push_back(faces.indices[corner]);
            }
        }
        const auto indexCount = static_cast<std::uint32_t>(storage.indices.size()) - firstIndex;
        parts.push_back({.material = material, .firstIndex = firstIndex, .indexCount = indexCount});
        storage.materials.push_back({.values = faces.materials[material].imported->values});
    }
    return parts;
}

}  // namespace

void drawVoxels(const Layer& layer, double time, std::size_t level, Scene& scene) {
    const runtime::FramePtr frame = layer.frameAt(time, level);
    const Mesh faces = meshOf(voxelsIn(*layer.output, *frame));

    const auto storage = std::make_shared<VoxelMeshStorage>();
    runtime::Mesh mesh;
    mesh.vertices = storeVoxelVertices(faces, *storage);
    mesh.parts = storeVoxelParts(faces, *storage);
    mesh.indexBytes = std::as_bytes(std::span(storage->indices));
    mesh.indexSize = sizeof(std::uint32_t);
    if (!storage->indices.empty()) {
        addGeneratedMesh(layer, std::move(mesh), storage->materials, storage, scene);
    }
}

}  // namespace kiln::preview
