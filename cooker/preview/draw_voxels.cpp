#include "common/imported_model.h"
#include "ops/voxels/faces.h"
#include "preview/drawers.h"
#include "values/loaded.h"

namespace kiln::preview {

void drawVoxels(const Layer& layer, double time, std::size_t level, Scene& scene) {
    struct Storage {
        std::array<std::vector<float>, 3> columns;
        std::vector<std::uint32_t> indices;
        std::vector<Material> materials;
    };
    const Mesh faces = meshOf(voxelsIn(*layer.output, *layer.frameAt(time, level)));
    const auto storage = std::make_shared<Storage>();
    runtime::Mesh mesh{{faces.vertices.size, {}}, {}, 4, {}};
    for (const char* name : {"position", "normal", "color"}) {
        const Column& column = faces.vertices.at(name);
        std::vector<float>& packed = storage->columns.at(mesh.vertices.columns.size());
        packed.resize(column.size() * column.width());
        std::ranges::generate(packed, [&, at = std::size_t{0}]() mutable {
            const std::size_t index = at++;
            return column.floats(index % column.width())[index / column.width()];
        });
        mesh.vertices.columns.push_back(
            {name, static_cast<runtime::ColumnType>(column.type), std::as_bytes(std::span(packed))});
    }
    for (std::uint32_t material = 0; material < faces.materials.size(); ++material) {
        const auto first = static_cast<std::uint32_t>(storage->indices.size());
        for (std::size_t corner = 0; corner < faces.indices.size(); ++corner) {
            storage->indices.insert(storage->indices.end(), faces.materialOf(corner / 3) == material ? 1 : 0,
                                    faces.indices[corner]);
        }
        storage->materials.push_back({faces.materials[material].imported->values});
        mesh.parts.push_back({material, first, static_cast<std::uint32_t>(storage->indices.size()) - first});
    }
    mesh.indexBytes = std::as_bytes(std::span(storage->indices));
    const auto frame = std::make_shared<const runtime::Frame>(runtime::Frame{{{mesh, {}, {}}}, {}, storage});
    if (!storage->indices.empty()) {
        scene.meshes.push_back({frame, &frame->shapes[0].mesh, storage->materials, {mat3(1), layer.offset}});
    }
}

}  // namespace kiln::preview
