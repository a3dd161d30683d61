#include "bake/prepared_model.h"

#include <numeric>

#include "math/parallel.h"
#include "ops/mesh/select.h"
#include "ops/mesh/tangents.h"
#include "ops/mesh/vertex_cache.h"

namespace kiln {
namespace {

static_assert(static_cast<int>(Type::Vec4) == static_cast<int>(formats::ColumnType::Vec4) &&
              static_cast<int>(Type::Bool) == static_cast<int>(formats::ColumnType::Bool));

std::vector<std::uint32_t> trianglesPerSlot(const Mesh& mesh) {
    std::vector<std::uint32_t> counts(mesh.materials.size());
    counts[0] = static_cast<std::uint32_t>(mesh.triangleCount() - mesh.triangleMaterials.size());
    for (const std::uint16_t slot : mesh.triangleMaterials) {
        ++counts[slot];
    }
    return counts;
}

std::vector<runtime::Part> groupByMaterial(Mesh& mesh, MaterialTable& materials) {
    const std::vector<std::uint32_t> counts = trianglesPerSlot(mesh);
    std::vector<std::uint32_t> materialOfSlot(counts.size());
    std::map<std::uint32_t, std::uint32_t> triangles;
    for (std::size_t slot = 0; slot < counts.size(); ++slot) {
        if (counts[slot] > 0) {
            materialOfSlot[slot] = materials.indexOf(mesh.materials[slot]);
            triangles[materialOfSlot[slot]] += counts[slot];
        }
    }
    std::vector<runtime::Part> parts;
    std::vector<std::uint32_t> next(materials.all().size());
    std::uint32_t first = 0;
    for (const auto& [material, count] : triangles) {
        parts.push_back({material, first * 3, count * 3});
        next[material] = std::exchange(first, first + count);
    }
    if (parts.size() > 1) {
        std::vector<std::uint32_t> order(mesh.triangleCount());
        for (std::uint32_t triangle = 0; triangle < order.size(); ++triangle) {
            order[next[materialOfSlot[mesh.materialOf(triangle)]]++] = triangle;
        }
        mesh = withTriangles(mesh, order);
    }
    return parts;
}

void orderParts(Mesh& mesh, std::span<const runtime::Part> parts) {
    std::vector<runtime::Part> unordered;
    std::ranges::copy_if(parts, std::back_inserter(unordered), [&](const runtime::Part& part) {
        return !suitsVertexCache(mesh.indices.span().subspan(part.firstIndex, part.indexCount));
    });
    std::uint32_t* indices = unordered.empty() ? nullptr : mesh.indices.edit();
    parallelEach(unordered.size(), [&](std::size_t at) {
        orderForVertexCache({indices + unordered[at].firstIndex, unordered[at].indexCount}, mesh.vertices.size);
    });
}

/// glTF requires unit length, whatever code wrote. Values that already have it stay as they are.
void normalise(Column& directions) {
    const auto isUnit = [](vec3 direction) { return std::abs(glm::dot(direction, direction) - 1) < 1e-4F; };
    std::uint32_t others = 0;
    const auto old = view<3>(directions);
    for (std::size_t row = 0, count = directions.size(); row < count; ++row) {
        others += isUnit(old[row]) ? 0U : 1U;
    }
    if (others > 0) {
        parallelFor(directions.size(), [&, all = edit<3>(directions)](std::size_t row) {
            all.set(row, isUnit(all[row]) ? all[row] : normalizeOr(all[row], {0, 1, 0}));
        });
    }
}

void completeShading(Mesh& mesh) {
    auto& columns = mesh.vertices.columns;
    if (mesh.vertices.has("normal")) {
        normalise(columns.at("normal"));
    }
    if (!mesh.vertices.has("tangent") && mesh.vertices.has("normal") && mesh.vertices.has("uv")) {
        mesh = withTangents(std::move(mesh));
    } else if (mesh.vertices.has("tangent") && columns.at("tangent").type == Type::Vec4) {
        Column& tangents = columns.at("tangent");
        normalise(tangents);
        float* signs = tangents.editFloats(3);
        std::transform(signs, signs + tangents.size(), signs, [](float sign) { return sign < 0 ? -1.0F : 1.0F; });
    }
}

}  // namespace

Attributes keptAttributes(Attributes elements, const BakeSettings& settings,
                          std::initializer_list<std::string_view> always) {
    if (!settings.keep) {
        return elements;
    }
    const std::set<std::string>& keep = *settings.keep;
    for (const std::string& name : keep) {
        if (graphs::findStandardAttribute(name) != nullptr) {
            elements.columns[name] = elements.get(name);
        }
    }
    std::erase_if(elements.columns, [&](const auto& column) {
        return column.first != "id" && !keep.contains(column.first) &&
               std::ranges::find(always, column.first) == always.end();
    });
    return elements;
}

formats::TableView viewOf(const Attributes& elements, const BakeSettings& settings) {
    formats::TableView table{elements.size, {}};
    for (const auto& [name, column] : elements.columns) {
        formats::ColumnView& view =
            table.columns.emplace_back(formats::ColumnView{name, static_cast<formats::ColumnType>(column.type)});
        std::ranges::transform(column.components, view.components.begin(), &Words::data);
        if (settings.timeline) {
            // Tangents that the bake made are as exact as their normals.
            const std::string rule = name == "tangent" && !settings.precision.contains(name) ? "normal" : name;
            view.precision = settings.precision.contains(rule) ? settings.precision.at(rule)
                             : name == "position"              ? defaultPositionPrecision
                                                               : 0;
        }
    }
    std::ranges::stable_partition(table.columns, [](const formats::ColumnView& column) {
        return column.name == "id" || column.name == "position";
    });
    return table;
}

void PreparedModel::listMaterials(const Geometry& model, MaterialTable& materials) {
    for (const Geometry* shape : shapesIn(model)) {
        const std::vector<std::uint32_t> counts =
            shape->mesh ? trianglesPerSlot(*shape->mesh) : std::vector<std::uint32_t>();
        for (std::size_t slot = 0; slot < counts.size(); ++slot) {
            if (counts[slot] > 0) {
                materials.indexOf(shape->mesh->materials[slot]);
            }
        }
    }
}

PreparedModel::PreparedModel(const Geometry& model, const BakeSettings& settings, MaterialTable& materials) {
    const std::vector<const Geometry*> sources = shapesIn(model);
    std::map<const Geometry*, std::uint32_t> numbers;
    for (const Geometry* source : sources) {
        numbers.emplace(source, numbers.size());
    }
    shapes_.resize(sources.size());
    views_.resize(sources.size());
    parallelEach(sources.size(), [&](std::size_t index) {
        const Geometry& source = *sources[index];
        Shape& shape = shapes_[index];
        std::vector<runtime::Part> parts;
        if (source.mesh && source.mesh->triangleCount() > 0) {
            shape.mesh = *source.mesh;
            shape.mesh.vertices = keptAttributes(shape.mesh.vertices, settings, {"position"});
            parts = groupByMaterial(shape.mesh, materials);
            completeShading(shape.mesh);
            orderParts(shape.mesh, parts);
        }
        if (source.instances) {
            const Instances& instances = *source.instances;
            shape.instances = keptAttributes(instances.points, settings, {"position", "rotation", "scale"});
            shape.instances.columns["id"] = shape.instances.get("id");
            shape.instanceShapes = Indices(instances.points.size);
            std::ranges::transform(instances.shapeIndices, shape.instanceShapes.edit(),
                                   [&](std::uint32_t inner) { return numbers.at(instances.shapes[inner].get()); });
        }
        views_[index] = {viewOf(shape.mesh.vertices, settings), shape.mesh.indices.span(), parts,
                         viewOf(shape.instances, settings), shape.instanceShapes.span()};
    });
}

}  // namespace kiln
