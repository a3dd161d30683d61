#include "ops/geo/transform.h"

#include "math/parallel.h"

namespace kiln {
namespace {

template <int Width, class Change>
void rewrite(Attributes& elements, const std::string& name, const Change& change) {
    if (elements.has(name)) {
        const Column old = elements.at(name);
        parallelFor(elements.size, [change, from = view<Width>(old), to = elements.create<Width>(name)](
                                       std::size_t row) { to.set(row, change(from[row]) + 0.0F); });
    }
}

void transformVectors(Attributes& elements, const Affine& affine) {
    rewrite<3>(elements, "position", [affine](vec3 position) { return affine.point(position); });
    if (affine.linear != mat3(1)) {
        rewrite<3>(elements, "normal",
                   [matrix = affine.forNormals()](vec3 normal) { return normalizeOr(matrix * normal, normal); });
        for (const char* name : {"velocity", "tail"}) {
            rewrite<3>(elements, name, [affine](vec3 vector) { return affine.linear * vector; });
        }
    }
}

void transformPoints(Attributes& points, const Pose& pose) {
    transformVectors(points, pose.affine());
    if (pose.rotation != noRotation || glm::any(glm::lessThan(pose.scale, vec3(0)))) {
        rewrite<4>(points, "rotation",
                   [pose](vec4 rotation) { return composeRotations(pose.rotation, reflected(rotation, pose.scale)); });
    }
}

/// Moves each instance's rotation and scale into a shape of its own. An uneven scale can then go on top of them.
Instances withPosesNested(const Instances& instances) {
    expectMemory(static_cast<double>(instances.points.size) * 4000);
    const Poses poses(instances.points);
    Instances outer{instances.points, Attributes{instances.points.size, {}}.get("id").components[0], {}};
    outer.points.columns.erase("rotation");
    outer.points.columns.erase("scale");
    for (std::size_t row = 0; row < instances.points.size; ++row) {
        Instances inner{{1, {}}, Indices(1, 0), {instances.shapes[instances.shapeIndices[row]]}};
        inner.points.create<3>("position").set(0, vec3(0));
        inner.points.create<4>("rotation").set(0, poses[row].rotation);
        inner.points.create<3>("scale").set(0, poses[row].scale);
        outer.shapes.push_back(std::make_shared<const Geometry>(std::move(inner)));
    }
    return outer;
}

Instances transformed(Instances instances, const Pose& pose) {
    Attributes& points = instances.points;
    const auto isUnturned = [](const Column& rotations) {
        return boundsOf(rotations).min == vec3(0) && boundsOf(rotations).max == vec3(0);
    };
    if (glm::abs(pose.scale) != vec3(std::abs(pose.scale.x)) && points.size > 0 && points.has("rotation") &&
        !isUnturned(points.at("rotation"))) {
        instances = withPosesNested(instances);
    }
    if (pose.rotation != noRotation) {
        points.columns["rotation"] = points.get("rotation");
    }
    if (pose.scale != vec3(1)) {
        points.columns["scale"] = points.get("scale");
        rewrite<3>(points, "scale", [pose](vec3 scale) { return scale * pose.scale; });
    }
    transformPoints(points, pose);
    return instances;
}

}  // namespace

Mesh flipped(Mesh mesh) {
    parallelFor(mesh.triangleCount(), [indices = mesh.indices.edit()](std::size_t triangle) {
        std::swap(indices[triangle * 3 + 1], indices[triangle * 3 + 2]);
    });
    return mesh;
}

Mesh insideOut(Mesh mesh) {
    rewrite<3>(mesh.vertices, "normal", std::negate());
    return flipped(std::move(mesh));
}

Mesh transformed(Mesh mesh, const Affine& affine) {
    transformVectors(mesh.vertices, affine);
    return affine.mirrors() ? flipped(std::move(mesh)) : mesh;
}

Geometry transformed(Geometry geometry, const Pose& pose) {
    if (geometry.mesh) {
        geometry.mesh = transformed(std::move(*geometry.mesh), pose.affine());
    }
    if (geometry.points) {
        transformPoints(*geometry.points, pose);
    }
    if (geometry.paths) {
        transformPoints(geometry.paths->points, pose);
    }
    if (geometry.instances) {
        geometry.instances = transformed(std::move(*geometry.instances), pose);
    }
    for (const Attributes* elements : geometry.elements()) {
        elements->has("position") ? expectFinite(elements->at("position"), "position") : void();
    }
    return geometry;
}

}  // namespace kiln
