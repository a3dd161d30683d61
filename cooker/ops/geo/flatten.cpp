#include "ops/geo/flatten.h"

#include "ops/geo/transform.h"

namespace kiln {
namespace {

/// Each instance of `outer` replaced by all of its shape's own flat instances.
Instances expanded(const Instances& outer, const std::map<const Geometry*, Instances>& flat) {
    Instances result;
    std::vector<Attributes> innerParts;
    std::vector<std::array<std::uint32_t, 2>> firsts;  // Of each shape: its first inner row, and its first inner shape.
    for (std::uint32_t rows = 0; const GeometryPtr& shape : outer.shapes) {
        const Instances& inner = flat.at(shape.get());
        firsts.push_back(
            {std::exchange(rows, rows + inner.points.size), static_cast<std::uint32_t>(result.shapes.size())});
        innerParts.push_back(inner.points);
        result.shapes.insert(result.shapes.end(), inner.shapes.begin(), inner.shapes.end());
    }
    std::vector<std::uint32_t> outerRows;
    std::vector<std::uint32_t> innerRows;
    std::vector<std::uint32_t> shapes;
    for (std::uint32_t row = 0; row < outer.points.size; ++row) {
        const std::uint32_t shape = outer.shapeIndices[row];
        const Instances& inner = flat.at(outer.shapes[shape].get());
        expectMemory(200.0 * static_cast<double>(shapes.size() + inner.points.size));
        for (std::uint32_t within = 0; within < inner.points.size; ++within) {
            outerRows.push_back(row);
            innerRows.push_back(firsts[shape][0] + within);
            shapes.push_back(firsts[shape][1] + inner.shapeIndices[within]);
        }
    }
    const Attributes outside = gather(outer.points, outerRows);
    const Attributes inside = gather(concatenate(innerParts), innerRows);
    result.points = inside;
    result.points.columns.insert(outside.columns.begin(), outside.columns.end());
    for (const auto& [name, column] : outside.columns) {
        // Where only other shapes have the attribute inside, this one still takes it from outside.
        Column& own = result.points.columns.at(name);
        for (std::size_t component = 0; inside.has(name) && own.type == column.type && component < own.width();
             ++component) {
            std::uint32_t* words = own.components[component].edit();
            for (std::size_t row = 0; row < inside.size; ++row) {
                words[row] = innerParts[outer.shapeIndices[outerRows[row]]].has(name)
                                 ? words[row]
                                 : column.components[component][row];
            }
        }
    }
    if (inside.has("color") && outside.has("color")) {
        const auto colors = result.points.create<4>("color");
        for (std::size_t row = 0; row < inside.size; ++row) {
            colors.set(row, inside.view<4>("color")[row] * outside.view<4>("color")[row]);
        }
    }
    const Poses outerPoses(outside);
    const Poses innerPoses(inside);
    const auto positions = result.points.create<3>("position");
    const auto rotations = result.points.create<4>("rotation");
    const auto scales = result.points.create<3>("scale");
    for (std::size_t row = 0; row < inside.size; ++row) {
        const Pose around = outerPoses[row];
        const Pose own = innerPoses[row];
        // No pose can hold a shear, so it goes into a mesh of the instance's own.
        const bool shears = own.rotation != noRotation && around.scale != vec3(around.scale.x);
        if (shears) {
            const Affine shear =
                Pose{.scale = around.scale}.affine().after(Pose{vec3(0), own.rotation, own.scale}.affine());
            result.shapes.push_back(
                std::make_shared<const Geometry>(transformed(result.shapes[shapes[row]]->mesh.value(), shear)));
            shapes[row] = static_cast<std::uint32_t>(result.shapes.size() - 1);
        }
        positions.set(row, around.affine().point(own.translation));
        rotations.set(row, shears ? around.rotation : composeRotations(around.rotation, own.rotation));
        scales.set(row, shears ? vec3(1) : around.scale * own.scale);
    }
    result.shapeIndices = shapes;
    return result;
}

}  // namespace

Instances flattened(const Geometry& geometry) {
    std::map<const Geometry*, Instances> flat;
    const std::vector<const Geometry*> all = shapesIn(geometry);
    bool isNested = geometry.mesh.has_value();
    std::for_each(all.rbegin(), all.rend(), [&](const Geometry* shape) {
        Instances own = shape->instances ? expanded(*shape->instances, flat) : Instances();
        isNested = isNested || (shape != &geometry && shape->instances);
        if (shape->mesh && shape->mesh->triangleCount() > 0) {
            std::vector<std::uint32_t> indices(own.shapeIndices.begin(), own.shapeIndices.end());
            indices.push_back(static_cast<std::uint32_t>(own.shapes.size()));
            own.shapes.push_back(std::make_shared<const Geometry>(*shape->mesh));
            own = {concatenate(std::array{own.points, Attributes{1, {}}}), indices, own.shapes};
        }
        flat[shape] = std::move(own);
    });
    Instances result = std::move(flat.at(&geometry));
    if (isNested) {
        result.points.columns.erase("id");
    }
    for (const char* name : {"id", "position", "rotation", "scale"}) {
        result.points.columns[name] = result.points.get(name);
    }
    return result;
}

}  // namespace kiln
