#include "ops/mesh/uv.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "math/parallel.h"
#include "math/portable.h"
#include "ops/mesh/select.h"
#include "ops/mesh/triangles.h"

namespace kiln {
namespace {

using TriangleUvs = std::array<vec2, 3>;

/// The directions in which u and v grow.
struct UvAxes {
    vec3 right;
    vec3 down;
};

TriangleUvs planarUvs(const TrianglePoints& points, const UvAxes& axes, vec2 tileSize) {
    const auto uvOf = [&](vec3 point) {
        const vec2 onPlane(glm::dot(point, axes.right), glm::dot(point, axes.down));
        return onPlane / tileSize + 0.5F;
    };
    return {uvOf(points.a), uvOf(points.b), uvOf(points.c)};
}

/// The axes of whichever side of a box the normal faces most, so that the picture is upright and not mirrored.
UvAxes uvAxesOfBoxSide(vec3 normal) {
    // An axis must win by this factor, so that rounding cannot split a face at 45 degrees between two sides.
    constexpr float margin = 1.001F;
    const vec3 strength = glm::abs(normal);
    const vec3 sign = glm::sign(normal);
    if (strength.y > margin * std::max(strength.x, strength.z)) {
        return {.right = {1, 0, 0}, .down = {0, 0, sign.y}};
    }
    if (strength.x > margin * strength.z) {
        return {.right = {0, 0, -sign.x}, .down = {0, -1, 0}};
    }
    return {.right = {sign.z, 0, 0}, .down = {0, -1, 0}};
}

/// Runs from 0 to 1 around the Y axis, and is a half at +Z.
float turnsAboutCylinder(vec3 point) {
    constexpr float radiansPerTurn = 2 * std::numbers::pi_v<float>;
    return portableAtan2(point.x, point.z) / radiansPerTurn + 0.5F;
}

TriangleUvs cylindricalUvs(const TrianglePoints& points, vec2 tileSize) {
    const float middleTurns = turnsAboutCylinder(points.a + points.b + points.c);
    const auto uvOf = [&](vec3 point) {
        const bool isOnAxis = point.x == 0 && point.z == 0;
        const float turns = isOnAxis ? middleTurns : turnsAboutCylinder(point);
        // u stays within half a turn of the triangle's middle, so that no triangle stretches across the whole texture.
        const float wholeTurnsAway = std::floor(turns - middleTurns + 0.5F);
        return vec2(turns - wholeTurnsAway, 0.5F - point.y / tileSize.y);
    };
    return {uvOf(points.a), uvOf(points.b), uvOf(points.c)};
}

/// The points are in the projector's space.
TriangleUvs projectedTriangleUvs(const TrianglePoints& points, Projection projection, vec2 tileSize) {
    if (projection == Projection::Planar) {
        return planarUvs(points, {.right = {1, 0, 0}, .down = {0, 0, 1}}, tileSize);
    }

    const vec3 normal = normalizeOr(points.areaNormal(), {0, 1, 0});
    const bool isCylinderCap = std::abs(normal.y) > 0.999F;
    if (projection == Projection::Box || isCylinderCap) {
        return planarUvs(points, uvAxesOfBoxSide(normal), tileSize);
    }
    return cylindricalUvs(points, tileSize);
}

}  // namespace

Mesh withProjectedUvs(const Mesh& mesh, Projection projection, const Affine& frame, vec2 size) {
    // Multiplying from the left applies the transpose, which undoes the frame's rotation.
    const auto toProjector = [&](vec3 point) { return (point - frame.translation) * frame.linear; };

    const auto positions = mesh.vertices.positions();
    Column cornerUvs = Column::make(Type::Vec2, mesh.indices.size());
    const auto out = edit<2>(cornerUvs);
    parallelFor(mesh.triangleCount(), [&, out](std::size_t triangle) {
        const TrianglePoints world = pointsOfTriangle(positions, mesh.indices, triangle);
        const TrianglePoints local{toProjector(world.a), toProjector(world.b), toProjector(world.c)};
        const TriangleUvs uvs = projectedTriangleUvs(local, projection, size);
        for (std::size_t corner = 0; corner < 3; ++corner) {
            out.set(triangle * 3 + corner, uvs[corner]);
        }
    });
    return splitByCorner(mesh, "uv", cornerUvs);
}

Mesh withUvsIn(Mesh mesh, vec2 low, vec2 high, bool fit) {
    Column& uvs = mesh.vertices.columns.at("uv");
    for (int axis = 0; axis < 2; ++axis) {
        const auto component = static_cast<std::size_t>(axis);
        FloatRange source{.low = 0, .high = 1, .finite = true};
        if (fit) {
            source = rangeOf(uvs.floats(component));
        }

        const bool hasExtent = source.high > source.low;
        float* values = uvs.editFloats(component);
        parallelFor(uvs.size(), [=](std::size_t vertex) {
            float share = 0.5F;
            if (hasExtent) {
                share = (values[vertex] - source.low) / (source.high - source.low);
            }
            values[vertex] = glm::mix(low[axis], high[axis], share);
        });
    }
    return mesh;
}

}  // namespace kiln
