#include "ops/geo/transform.h"

#include "math/parallel.h"
#include "ops/geo/zeros.h"

namespace kiln {
namespace {

/// Passes each value of an attribute through `change`, if the elements have that attribute.
template <int Width, class Change>
void changeVectorAttribute(Attributes& elements, const std::string& name, const Change& change) {
    if (!elements.has(name)) {
        return;
    }

    // This copy keeps the old values alive once `create` has replaced the column.
    const Column oldColumn = elements.at(name);
    const auto oldValues = view<Width>(oldColumn);
    const auto newValues = elements.create<Width>(name);
    parallelFor(elements.size, [change, oldValues, newValues](std::size_t row) {
        newValues.set(row, withoutNegativeZeros(change(oldValues[row])));
    });
}

void transformVectorAttributes(Attributes& elements, const Affine& affine) {
    changeVectorAttribute<3>(elements, "position", [affine](vec3 position) { return affine.point(position); });
    if (affine.linear == mat3(1)) {
        return;
    }

    const mat3 normalMatrix = affine.forNormals();
    const auto changeNormal = [normalMatrix](vec3 normal) { return normalizeOr(normalMatrix * normal, normal); };
    changeVectorAttribute<3>(elements, "normal", changeNormal);

    const auto changeDirection = [affine](vec3 direction) { return affine.linear * direction; };
    changeVectorAttribute<3>(elements, "velocity", changeDirection);
    changeVectorAttribute<3>(elements, "tail", changeDirection);
}

void transformPointAttributes(Attributes& points, const Pose& pose) {
    transformVectorAttributes(points, pose.affine());

    const bool reflects = pose.scale.x < 0 || pose.scale.y < 0 || pose.scale.z < 0;
    if (pose.rotation != noRotation || reflects) {
        changeVectorAttribute<4>(points, "rotation", [pose](vec4 rotation) {
            return composeRotations(pose.rotation, reflected(rotation, pose.scale));
        });
    }
}

/// Moves each instance's rotation and scale into a shape of its own. An uneven scale can then go on top of them.
Instances withPosesNested(const Instances& instances) {
    constexpr double bytesPerNestedShape = 4000;
    const std::size_t count = instances.points.size;
    expectMemory(static_cast<double>(count) * bytesPerNestedShape);

    const Poses poses(instances.points);
    Instances outer{.points = instances.points, .shapeIndices = Indices(count)};
    outer.points.columns.erase("rotation");
    outer.points.columns.erase("scale");
    std::uint32_t* shapeIndices = outer.shapeIndices.edit();

    for (std::uint32_t row = 0; row < count; ++row) {
        const Pose pose = poses[row];
        const GeometryPtr& shape = instances.shapes[instances.shapeIndices[row]];
        Instances inner{.points = {.size = 1}, .shapeIndices = Indices(1, 0), .shapes = {shape}};
        inner.points.create<3>("position").set(0, vec3(0));
        inner.points.create<4>("rotation").set(0, pose.rotation);
        inner.points.create<3>("scale").set(0, pose.scale);

        shapeIndices[row] = row;
        outer.shapes.push_back(std::make_shared<const Geometry>(std::move(inner)));
    }
    return outer;
}

bool hasTurnedInstance(const Attributes& points) {
    if (points.size == 0 || !points.has("rotation")) {
        return false;
    }

    // The x, y and z of a quaternion are all 0 only if it does not turn.
    const Box bounds = boundsOf(points.at("rotation"));
    return bounds.min != vec3(0) || bounds.max != vec3(0);
}

Instances transformedInstances(Instances instances, const Pose& pose) {
    const bool scalesUnevenly = glm::abs(pose.scale) != vec3(std::abs(pose.scale.x));
    if (scalesUnevenly && hasTurnedInstance(instances.points)) {
        instances = withPosesNested(instances);
    }

    // Instances must turn and grow even if they had no such attribute, so the defaults are filled in first.
    Attributes& points = instances.points;
    if (pose.rotation != noRotation) {
        points.columns["rotation"] = points.get("rotation");
    }
    if (pose.scale != vec3(1)) {
        points.columns["scale"] = points.get("scale");
        changeVectorAttribute<3>(points, "scale", [pose](vec3 scale) { return scale * pose.scale; });
    }
    transformPointAttributes(points, pose);
    return instances;
}

}  // namespace

Mesh flipped(Mesh mesh) {
    std::uint32_t* indices = mesh.indices.edit();
    parallelFor(mesh.triangleCount(), [indices](std::size_t triangle) {
        std::uint32_t* corners = indices + triangle * 3;
        std::swap(corners[1], corners[2]);
    });
    return mesh;
}

Mesh insideOut(Mesh mesh) {
    changeVectorAttribute<3>(mesh.vertices, "normal", [](vec3 normal) { return -normal; });
    return flipped(std::move(mesh));
}

Mesh transformed(Mesh mesh, const Affine& affine) {
    transformVectorAttributes(mesh.vertices, affine);
    if (affine.mirrors()) {
        return flipped(std::move(mesh));
    }
    return mesh;
}

Geometry transformed(Geometry geometry, const Pose& pose) {
    if (geometry.mesh) {
        geometry.mesh = transformed(std::move(*geometry.mesh), pose.affine());
    }
    if (geometry.points) {
        transformPointAttributes(*geometry.points, pose);
    }
    if (geometry.paths) {
        transformPointAttributes(geometry.paths->points, pose);
    }
    if (geometry.instances) {
        geometry.instances = transformedInstances(std::move(*geometry.instances), pose);
    }

    for (const Attributes* elements : geometry.elements()) {
        if (elements->has("position")) {
            expectFinite(elements->at("position"), "position");
        }
    }
    return geometry;
}

}  // namespace kiln
