#include "ops/mesh/select.h"

#include "math/parallel.h"

namespace kiln {
namespace {

template <class T>
Array<T> picked(const Array<T>& source, std::span<const std::uint32_t> rows) {
    if (source.empty()) {
        return {};
    }
    Array<T> result(rows.size());
    std::ranges::transform(rows, result.edit(), [&](std::uint32_t row) { return source[row]; });
    return result;
}

/// Gives `change` each shape, and a copy of it whose instances already point at changed shapes.
Geometry rebuild(const Geometry& geometry, const std::function<Geometry(const Geometry&, Geometry)>& change) {
    std::map<const Geometry*, GeometryPtr> changed;
    const std::vector<const Geometry*> shapes = shapesIn(geometry);
    std::for_each(shapes.rbegin(), shapes.rend(), [&](const Geometry* original) {
        Geometry shape = *original;
        if (shape.instances) {
            for (GeometryPtr& inner : shape.instances->shapes) {
                inner = changed.at(inner.get());
            }
        }
        changed[original] = std::make_shared<const Geometry>(change(*original, std::move(shape)));
    });
    return *changed.at(&geometry);
}

}  // namespace

Mesh withTriangles(const Mesh& mesh, std::span<const std::uint32_t> triangles) {
    Mesh result{mesh.vertices, Indices(triangles.size() * 3), mesh.materials, picked(mesh.triangleMaterials, triangles),
                picked(mesh.triangleLevels, triangles)};
    parallelFor(triangles.size(), [&, out = result.indices.edit()](std::size_t at) {
        std::copy_n(&mesh.indices[std::size_t{triangles[at]} * 3], 3, out + at * 3);
    });
    return result;
}

Mesh withoutUnusedVertices(const Mesh& mesh) {
    Indices renumbered(mesh.vertices.size, 0);
    std::uint32_t* numbers = renumbered.edit();
    for (const std::uint32_t vertex : mesh.indices) {
        numbers[vertex] = 1;
    }
    const Indices used = rowsWhere(mesh.vertices.size, [&](std::uint32_t vertex) { return numbers[vertex] != 0; });
    if (used.size() == mesh.vertices.size) {
        return mesh;
    }
    for (std::uint32_t at = 0; at < used.size(); ++at) {
        numbers[used[at]] = at;
    }
    Mesh result = mesh;
    result.vertices = gather(mesh.vertices, used.span());
    result.indices = picked(renumbered, mesh.indices.span());
    return result;
}

Mesh withoutCollapsedTriangles(const Mesh& mesh) {
    const auto positions = mesh.vertices.positions();
    const Indices open = rowsWhere(mesh.triangleCount(), [&](std::size_t triangle) {
        const vec3 a = positions[mesh.indices[triangle * 3]];
        const vec3 b = positions[mesh.indices[triangle * 3 + 1]];
        const vec3 c = positions[mesh.indices[triangle * 3 + 2]];
        return a != b && b != c && c != a;
    });
    return withoutUnusedVertices(open.size() == mesh.triangleCount() ? mesh : withTriangles(mesh, open.span()));
}

Mesh splitByCorner(const Mesh& mesh, const std::string& name, const Column& values) {
    std::vector<const std::uint32_t*> keys{mesh.indices.data()};
    for (std::size_t component = 0; component < values.width(); ++component) {
        keys.push_back(values.components.at(component).data());
    }
    Mesh result = mesh;
    result.indices = firstEqualRows(keys, mesh.indices.size());
    const Indices firsts =
        rowsWhere(mesh.indices.size(), [&](std::uint32_t corner) { return result.indices[corner] == corner; });
    std::uint32_t* indices = result.indices.edit();
    for (std::uint32_t corner = 0, vertices = 0; corner < mesh.indices.size(); ++corner) {
        indices[corner] = indices[corner] == corner ? vertices++ : indices[indices[corner]];
    }
    result.vertices = gather(mesh.vertices, picked(mesh.indices, firsts.span()).span());
    result.vertices.columns[name] = gather({values.size(), {{name, values}}}, firsts.span()).at(name);
    return result;
}

Column evaluateOnTriangles(const Mesh& mesh, const Code& expression) {
    if (!expression.script) {
        return expression.evaluate({mesh.triangleCount(), {}});
    }
    Array<Blend> centres(mesh.triangleCount());
    parallelFor(centres.size(), [&, out = centres.edit()](std::size_t triangle) {
        const std::uint32_t* corners = &mesh.indices[triangle * 3];
        out[triangle] = {{corners[0], corners[1], corners[2]}, 1.0F / 3, 1.0F / 3};
    });
    Attributes vertices = mesh.vertices;
    vertices.columns.erase("normal");
    Attributes triangles = blend(vertices, centres.span());
    parallelFor(centres.size(), [&, positions = vertices.positions(),
                                 normals = triangles.create<3>("normal")](std::size_t triangle) {
        const auto [a, b, c] = centres[triangle].rows;
        normals.set(triangle,
                    normalizeOr(glm::cross(positions[b] - positions[a], positions[c] - positions[a]), {0, 1, 0}));
    });
    return expression.evaluate(triangles);
}

Mesh withMaterial(Mesh mesh, const MaterialRef& material, const Code& where) {
    const Words chosen = evaluateOnTriangles(mesh, where).components[0];
    if (std::ranges::find(chosen, 0U) == chosen.end()) {
        mesh.materials = {material};
        mesh.triangleMaterials = {};
        return mesh;
    }
    const std::uint16_t slot = mesh.slotFor(material);
    Array<std::uint16_t> slots(mesh.triangleCount());
    parallelFor(slots.size(), [&, out = slots.edit()](std::size_t triangle) {
        out[triangle] = chosen[triangle] != 0 ? slot : mesh.materialOf(triangle);
    });
    mesh.triangleMaterials = slots;
    return mesh;
}

Mesh onLevel(Mesh mesh, int level) {
    mesh.triangleLevels = level == 0 ? Array<std::uint8_t>()
                                     : Array<std::uint8_t>(mesh.triangleCount(), static_cast<std::uint8_t>(level));
    return mesh;
}

Geometry mapShapes(const Geometry& geometry, const std::function<Geometry(Geometry)>& change) {
    return rebuild(geometry, [&](const Geometry& /*original*/, Geometry shape) { return change(std::move(shape)); });
}

Geometry mapMeshes(const Geometry& geometry, const std::function<Mesh(const Mesh&)>& change) {
    return rebuild(geometry, [&](const Geometry& original, Geometry shape) {
        if (original.mesh) {
            shape.mesh = change(*original.mesh);
        }
        return shape;
    });
}

}  // namespace kiln
