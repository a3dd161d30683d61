#include "ops/geo/arrange.h"

#include "math/parallel.h"
#include "ops/geo/merge.h"
#include "ops/geo/transform.h"
#include "ops/mesh/normals.h"
#include "ops/points/scatter.h"
#include "values/spatial_index.h"

namespace kiln {
namespace {

/// Changes the attributes of each part that is there, and says whether that part is the mesh.
void forEachPart(Geometry& geometry, const std::function<void(Attributes&, bool isMesh)>& change) {
    for (const Attributes* part : geometry.elements()) {
        change(const_cast<Attributes&>(*part), geometry.mesh && part == &geometry.mesh->vertices);
    }
}

}  // namespace

Geometry repeat(const Geometry& geometry, std::size_t count, vec3 scale, vec3 degrees, vec3 translation) {
    expectMemory(static_cast<double>(count) * (2 * static_cast<double>(geometry.bytes()) + 2000));
    std::vector<GeometryPtr> copies;
    vec3 scaled(1);
    for (std::uint32_t copy = 0; copy < count; ++copy, scaled *= scale) {
        const auto times = static_cast<float>(copy);
        Geometry placed =
            transformed(geometry, Pose{translation * times, rotationFromDegrees(degrees * times), scaled});
        forEachPart(placed, [&](Attributes& elements, bool) {
            elements.columns["copy"] = {Type::Int, {Words(elements.size, copy)}};
        });
        copies.push_back(std::make_shared<const Geometry>(std::move(placed)));
    }
    return merge(copies);
}

Geometry mirrored(const Geometry& geometry, int axis, float offset) {
    Pose pose;
    pose.scale[axis] = -1;
    pose.translation[axis] = 2 * offset;
    return transformed(geometry, pose);
}

Geometry project(Geometry geometry, const Mesh& surface, const Landing& landing) {
    const SpatialIndex index(surface);
    const Attributes before = geometry.mesh ? geometry.mesh->vertices : Attributes();
    const auto surfaceNormals = surface.vertices.view<3>("normal");
    forEachPart(geometry, [&](Attributes& elements, bool isMesh) {
        Column normalColumn = elements.get("normal");
        const auto normals = edit<3>(normalColumn);
        const auto positions = edit<3>(elements.columns.at("position"));
        std::uint32_t* hits =
            (elements.columns["hit"] = Column{Type::Bool, {Words(elements.size, 0)}}).components[0].edit();
        parallelFor(
            index.empty() ? 0 : elements.size,
            [&](std::size_t row) {
                const vec3 from = positions[row];
                if (const auto place = landing.direction ? index.alongLine(from, *landing.direction)
                                                         : index.nearestOn(index.nearestElement(from), from)) {
                    const vec3 normal =
                        normalizeOr(surfaceNormals[place->rows[0]] * (1 - place->second - place->third) +
                                        surfaceNormals[place->rows[1]] * place->second +
                                        surfaceNormals[place->rows[2]] * place->third,
                                    {0, 1, 0});
                    positions.set(row, index.positionOf(*place) + normal * landing.offset);
                    normals.set(row, normal);
                    hits[row] = 1;
                }
            },
            512);
        elements.columns["normal"] = normalColumn;
        if (landing.align && !isMesh) {
            alignToNormals(elements);
        }
    });
    if (geometry.mesh) {
        refreshNormals(*geometry.mesh, before);
    }
    return geometry;
}

}  // namespace kiln
