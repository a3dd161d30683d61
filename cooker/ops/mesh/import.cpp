#include "ops/mesh/import.h"

#include "math/parallel.h"
#include "ops/geo/merge.h"
#include "ops/geo/transform.h"
#include "ops/image/codec.h"
#include "ops/mesh/normals.h"
#include "ops/mesh/select.h"

namespace kiln {
namespace {

Column planar(const std::vector<float>& interleaved, Type type, std::size_t rows) {
    Column column = Column::make(type, rows);
    parallelEach(column.width(), [&](std::size_t component) {
        float* out = column.editFloats(component);
        for (std::size_t row = 0; row < rows; ++row) {
            out[row] = interleaved[row * column.width() + component];
        }
    });
    return column;
}

Mesh convert(const formats::ImportedMesh& source, bool colorsAreSrgb) {
    Mesh mesh{{source.positions.size() / 3, {}}, source.indices};
    Attributes& vertices = mesh.vertices;
    for (const auto& [name, values] : {std::pair("position", &source.positions), std::pair("normal", &source.normals),
                                       std::pair("uv", &source.uvs)}) {
        vertices.columns[name] = values->empty()
                                     ? vertices.get(name)
                                     : planar(*values, graphs::findStandardAttribute(name)->type, vertices.size);
    }
    parallelFor(vertices.size, [normals = edit<3>(vertices.columns.at("normal"))](std::size_t row) {
        if (std::abs(glm::dot(normals[row], normals[row]) - 1) > 1e-5F) {
            normals.set(row, normalizeOr(normals[row], {0, 1, 0}));
        }
    });
    if (!source.colors.empty()) {
        Column& colors = vertices.columns["color"] = planar(source.colors, Type::Vec4, vertices.size);
        for (std::size_t channel = 0; channel < 3 && colorsAreSrgb; ++channel) {
            parallelFor(vertices.size, [values = colors.editFloats(channel)](std::size_t row) {
                values[row] = linearFromSrgb(values[row]);
            });
        }
    }
    return withoutUnusedVertices(mesh);
}

}  // namespace

Mesh meshFrom(const formats::ImportedModel& model, float creaseDegrees, const std::string& graph) {
    std::vector<MaterialRef> materials;
    materials.reserve(model.materials.size());
    for (const formats::ImportedMaterial& material : model.materials) {
        materials.push_back({material.values.name, graph, std::make_shared<const formats::ImportedMaterial>(material)});
    }
    // Those without normals are shaded together, so that a border between two materials stays smooth.
    std::vector<Mesh> shaded;
    std::vector<Mesh> unshaded;
    for (const formats::ImportedMesh& source : model.meshes) {
        Mesh mesh = convert(source, model.colorsAreSrgb);
        mesh.materials[0] =
            source.material >= 0 ? materials.at(static_cast<std::size_t>(source.material)) : MaterialRef();
        for (const auto& placement : source.placements) {
            const auto column = [&](std::size_t at) {
                return vec3(placement[at * 3], placement[at * 3 + 1], placement[at * 3 + 2]);
            };
            (source.normals.empty() ? unshaded : shaded)
                .push_back(transformed(mesh, Affine{{column(0), column(1), column(2)}, column(3)}));
        }
    }
    if (!unshaded.empty()) {
        shaded.push_back(withNormalsByAngle(mergeMeshes(unshaded), creaseDegrees));
    }
    Mesh whole = mergeMeshes(shaded);
    expectFinite(whole.vertices.at("position"), "position");
    return whole;
}

}  // namespace kiln
