#include "ops/geo/instances.h"

#include "math/parallel.h"
#include "ops/geo/merge.h"
#include "ops/mesh/normals.h"
#include "ops/mesh/select.h"

namespace kiln {
namespace {

/// One copy of a mesh for each instance.
class Copier {
public:
    Copier(const Mesh& shape, const Attributes& instances) : shape_(&shape), instances_(&instances), poses_(instances) {
        const auto copies = static_cast<double>(instances.size);
        expectMemory(copies * static_cast<double>(shape.vertices.bytes() + shape.indices.size() * 4));
        mesh_.vertices.size = shape.vertices.size * instances.size;
        mesh_.indices = Indices(shape.indices.size() * instances.size);
        mesh_.materials = shape.materials;
        mesh_.triangleMaterials = repeated(shape.triangleMaterials);
        mesh_.triangleLevels = repeated(shape.triangleLevels);
        for (const Attributes* source : {&instances, &shape.vertices}) {
            for (const auto& [name, column] : source->columns) {
                if (source != &instances || (name != "id" && name != "rotation" && name != "scale")) {
                    mesh_.vertices.columns[name].type = column.type;
                }
            }
        }
        for (auto& [name, column] : mesh_.vertices.columns) {
            column = Column::make(column.type, mesh_.vertices.size);
        }
    }

    Mesh run() {
        parallelRanges(instances_->size, 8192 / (shape_->vertices.size + 1) + 1,
                       [&](std::size_t first, std::size_t last) {
                           std::vector<Affine> placements;
                           for (std::size_t copy = first; copy < last; ++copy) {
                               placements.push_back(poses_[copy].affine());
                               copyIndices(copy, placements.back().mirrors());
                           }
                           for (auto& [name, column] : mesh_.vertices.columns) {
                               copyColumn(name, column, first, placements);
                           }
                       });
        return std::move(mesh_);
    }

private:
    template <class T>
    Array<T> repeated(const Array<T>& items) const {
        Array<T> all(items.size() * instances_->size);
        for (T *out = all.edit(), *end = out + all.size(); out != end; out += items.size()) {
            std::ranges::copy(items, out);
        }
        return all;
    }

    void copyIndices(std::size_t copy, bool mirrored) {
        const Indices& from = shape_->indices;
        std::uint32_t* out = mesh_.indices.edit() + copy * from.size();
        std::ranges::transform(
            from, out, [first = static_cast<std::uint32_t>(copy * shape_->vertices.size)](std::uint32_t vertex) {
                return first + vertex;
            });
        for (std::size_t corner = 0; mirrored && corner < from.size(); corner += 3) {
            std::swap(out[corner + 1], out[corner + 2]);
        }
    }

    template <int Width, class ChangeFor>
    void copyVectors(const std::string& name, Column& column, std::size_t first, std::size_t copies,
                     const ChangeFor& changeFor) const {
        const auto from = shape_->vertices.view<Width>(name);
        const auto to = edit<Width>(column);
        const std::size_t size = shape_->vertices.size;
        for (std::size_t copy = 0; copy < copies; ++copy) {
            const auto change = changeFor(copy);
            for (std::size_t vertex = 0; vertex < size; ++vertex) {
                to.set((first + copy) * size + vertex, change(from[vertex]));
            }
        }
    }

    void copyColumn(const std::string& name, Column& column, std::size_t first,
                    const std::vector<Affine>& placements) const {
        const std::size_t copies = placements.size();
        const bool isOwn = shape_->vertices.has(name);
        if (name == "position") {
            copyVectors<3>(name, column, first, copies, [&](std::size_t copy) {
                return [affine = placements[copy]](vec3 position) { return affine.point(position); };
            });
        } else if (name == "normal") {
            copyVectors<3>(name, column, first, copies, [&](std::size_t copy) {
                return [matrix = placements[copy].forNormals()](vec3 normal) {
                    return normalizeOr(matrix * normal, normal);
                };
            });
        } else if (name == "color" && isOwn && instances_->has(name)) {
            copyVectors<4>(name, column, first, copies, [&](std::size_t copy) {
                return [tint = instances_->view<4>(name)[first + copy]](vec4 color) { return color * tint; };
            });
        } else {
            const Column& from = (isOwn ? shape_->vertices : *instances_).at(name);
            const std::size_t size = shape_->vertices.size;
            for (std::size_t component = 0; component < column.width(); ++component) {
                std::uint32_t* out = column.components[component].edit() + first * size;
                for (std::size_t copy = first; copy < first + copies; ++copy) {
                    out = isOwn ? std::ranges::copy(from.components[component], out).out
                                : std::fill_n(out, size, from.components[component][copy]);
                }
            }
        }
    }

    const Mesh* shape_;
    const Attributes* instances_;
    Poses poses_;
    Mesh mesh_;
};

Mesh realizeOne(const Geometry& geometry, const std::map<const Geometry*, Mesh>& realized) {
    std::vector<Mesh> parts;
    if (geometry.mesh) {
        parts.push_back(*geometry.mesh);
    }
    if (geometry.instances) {
        const Instances& instances = *geometry.instances;
        std::vector<std::vector<std::uint32_t>> rows(instances.shapes.size());
        for (std::uint32_t row = 0; row < instances.points.size; ++row) {
            rows[instances.shapeIndices[row]].push_back(row);
        }
        for (std::size_t shape = 0; shape < rows.size(); ++shape) {
            const Attributes points = gather(instances.points, rows[shape]);
            parts.push_back(Copier(realized.at(instances.shapes[shape].get()), points).run());
        }
    }
    return mergeMeshes(parts);
}

}  // namespace

Attributes loosePoints(const Geometry& geometry) {
    std::vector<Attributes> parts;
    if (geometry.points) {
        parts.push_back(*geometry.points);
    }
    if (geometry.paths) {
        parts.push_back(geometry.paths->points);
    }
    return concatenate(parts);
}

Attributes pointsOf(const Geometry& geometry) {
    std::vector<Attributes> parts{loosePoints(geometry)};
    if (geometry.mesh) {
        const Indices first = firstEqualVertices(geometry.mesh->vertices, {"position"});
        parts.insert(parts.begin(), gather(geometry.mesh->vertices, rowsWhere(first.size(), [&](std::uint32_t vertex) {
                                                                        return first[vertex] == vertex;
                                                                    }).span()));
    }
    if (geometry.instances) {
        parts.push_back(geometry.instances->points);
    }
    Attributes points = concatenate(parts);
    points.columns.erase("id");
    points.columns["id"] = points.get("id");
    return points;
}

Instances instanceOn(const Attributes& points, std::vector<GeometryPtr> shapes, const Words& choices) {
    Instances instances{points, Indices(points.size), std::move(shapes)};
    const auto count = static_cast<std::int32_t>(instances.shapes.size());
    std::ranges::transform(choices, instances.shapeIndices.edit(), [count](std::uint32_t choice) {
        return static_cast<std::uint32_t>((static_cast<std::int32_t>(choice) % count + count) % count);
    });
    return instances;
}

Mesh realize(const Geometry& geometry) {
    std::map<const Geometry*, Mesh> realized;
    const std::vector<const Geometry*> shapes = shapesIn(geometry);
    std::for_each(shapes.rbegin(), shapes.rend(),
                  [&](const Geometry* shape) { realized[shape] = realizeOne(*shape, realized); });
    return std::move(realized.at(&geometry));
}

Mesh surfaceOf(const Geometry& geometry) {
    Mesh mesh = realize(geometry);
    if (mesh.triangleLevels.empty()) {
        return mesh;
    }
    const Indices finest =
        rowsWhere(mesh.triangleCount(), [&, level = std::ranges::min(mesh.triangleLevels)](std::uint32_t triangle) {
            return mesh.triangleLevels[triangle] == level;
        });
    return onLevel(withoutUnusedVertices(withTriangles(mesh, finest.span())), 0);
}

}  // namespace kiln
