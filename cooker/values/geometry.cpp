#include "values/geometry.h"

#include <fmt/core.h>

#include <set>

#include "common/imported_model.h"
#include "math/portable.h"
#include "values/cook_error.h"

namespace kiln {
namespace {

constexpr int deepestInstances = 200;

void listBelow(const Geometry& geometry, int depth, std::set<const Geometry*>& seen,
               std::vector<const Geometry*>& order) {
    if (depth > deepestInstances) {
        throw CookError(fmt::format("instances are nested too deeply: the limit is {}", deepestInstances),
                        "use `geo.realize` on the way");
    }
    if (!seen.insert(&geometry).second) {
        return;
    }
    if (geometry.instances) {
        std::for_each(geometry.instances->shapes.rbegin(), geometry.instances->shapes.rend(),
                      [&](const GeometryPtr& shape) { listBelow(*shape, depth + 1, seen, order); });
    }
    order.push_back(&geometry);
}

}  // namespace

bool MaterialRef::operator==(const MaterialRef& other) const {
    return name == other.name && graph == other.graph &&
           (imported && other.imported ? imported->identity == other.imported->identity : imported == other.imported);
}

std::uint16_t Mesh::slotFor(const MaterialRef& material) {
    const auto slot = static_cast<std::size_t>(std::ranges::find(materials, material) - materials.begin());
    if (slot > UINT16_MAX) {
        throw CookError("the mesh has too many materials: the limit is 65,536");
    }
    if (slot == materials.size()) {
        materials.push_back(material);
    }
    return static_cast<std::uint16_t>(slot);
}

graphs::Contents Geometry::contents() const {
    namespace holds = graphs::holds;
    return (mesh ? holds::mesh : 0) | (points ? holds::points : 0) | (paths ? holds::paths : 0) |
           (instances ? holds::instances : 0);
}

std::vector<const Attributes*> Geometry::elements() const {
    std::vector<const Attributes*> parts{mesh ? &mesh->vertices : nullptr, points ? &*points : nullptr,
                                         paths ? &paths->points : nullptr, instances ? &instances->points : nullptr};
    std::erase(parts, nullptr);
    return parts;
}

std::size_t Geometry::bytes() const {
    std::size_t total = mesh ? mesh->indices.size() * 4 : 0;
    for (const Attributes* part : elements()) {
        total += part->bytes();
    }
    return total;
}

std::vector<const Geometry*> shapesIn(const Geometry& root) {
    std::set<const Geometry*> seen;
    std::vector<const Geometry*> order;
    listBelow(root, 0, seen, order);
    std::ranges::reverse(order);
    return order;
}

Box boundsOf(const Column& vectors) {
    Box box;
    for (int axis = 0; axis < 3; ++axis) {
        const FloatRange range = rangeOf(vectors.floats(static_cast<std::size_t>(axis)));
        box.min[axis] = range.low;
        box.max[axis] = range.high;
    }
    return box;
}

Box boundsOf(const Geometry& geometry) {
    std::map<const Geometry*, Box> boxes;
    const std::vector<const Geometry*> shapes = shapesIn(geometry);
    std::for_each(shapes.rbegin(), shapes.rend(), [&](const Geometry* shape) {
        Box& box = boxes[shape];
        for (const Attributes* part : shape->elements()) {
            if (!shape->instances || part != &shape->instances->points) {
                box.add(boundsOf(part->at("position")));
            }
        }
        if (!shape->instances) {
            return;
        }
        const Instances& instances = *shape->instances;
        const Poses poses(instances.points);
        for (std::size_t row = 0; row < instances.points.size; ++row) {
            const Box& inner = boxes.at(instances.shapes[instances.shapeIndices[row]].get());
            const Affine placement = poses[row].affine();
            for (int corner = 0; corner < 8 && !inner.empty(); ++corner) {
                box.add(placement.point(inner.corner(corner)));
            }
        }
    });
    return boxes.at(&geometry);
}

}  // namespace kiln
