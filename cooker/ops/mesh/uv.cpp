#include "ops/mesh/uv.h"

#include <numbers>

#include "math/parallel.h"
#include "math/portable.h"
#include "ops/mesh/select.h"

namespace kiln {
namespace {

using Corners = std::array<vec3, 3>;
using Uvs = std::array<vec2, 3>;

Uvs seenFrom(const Corners& corners, vec3 right, vec3 down, vec2 size) {
    Uvs uvs;
    std::ranges::transform(corners, uvs.begin(), [&](vec3 corner) {
        return vec2(glm::dot(corner, right), glm::dot(corner, down)) / size + 0.5F;
    });
    return uvs;
}

/// From whichever side of a box the triangle faces most, upright and not mirrored.
Uvs onBox(const Corners& corners, vec3 normal, vec2 size) {
    const vec3 strength = glm::abs(normal);
    const vec3 side = glm::sign(normal);
    if (strength.y > 1.001F * std::max(strength.x, strength.z)) {
        return seenFrom(corners, {1, 0, 0}, {0, 0, side.y}, size);
    }
    return seenFrom(corners, strength.x > 1.001F * strength.z ? vec3(0, 0, -side.x) : vec3(side.z, 0, 0), {0, -1, 0},
                    size);
}

Uvs onCylinder(const Corners& corners, vec2 size) {
    const auto turnOf = [](vec3 point) {
        return portableAtan2(point.x, point.z) / (2 * std::numbers::pi_v<float>)+0.5F;
    };
    const float middle = turnOf(corners[0] + corners[1] + corners[2]);
    Uvs uvs;
    std::ranges::transform(corners, uvs.begin(), [&](vec3 corner) {
        // Within half a turn of the triangle's middle, so that none stretches back across the whole texture.
        const float turn = corner.x == 0 && corner.z == 0 ? middle : turnOf(corner);
        return vec2(turn - std::floor(turn - middle + 0.5F), 0.5F - corner.y / size.y);
    });
    return uvs;
}

}  // namespace

Mesh withProjectedUvs(const Mesh& mesh, Projection projection, const Affine& frame, vec2 size) {
    const auto positions = mesh.vertices.positions();
    Column values = Column::make(Type::Vec2, mesh.indices.size());
    parallelFor(mesh.triangleCount(), [&, out = edit<2>(values)](std::size_t triangle) {
        Corners corners;
        std::ranges::transform(
            mesh.indices.span().subspan(triangle * 3, 3), corners.begin(),
            [&](std::uint32_t vertex) { return (positions[vertex] - frame.translation) * frame.linear; });
        const vec3 normal = normalizeOr(glm::cross(corners[1] - corners[0], corners[2] - corners[0]), {0, 1, 0});
        const Uvs uvs = projection == Projection::Planar ? seenFrom(corners, {1, 0, 0}, {0, 0, 1}, size)
                        : projection == Projection::Box || std::abs(normal.y) > 0.999F ? onBox(corners, normal, size)
                                                                                       : onCylinder(corners, size);
        for (std::size_t corner = 0; corner < 3; ++corner) {
            out.set(triangle * 3 + corner, uvs[corner]);
        }
    });
    return splitByCorner(mesh, "uv", values);
}

Mesh withUvsIn(Mesh mesh, vec2 low, vec2 high, bool fit) {
    Column& uvs = mesh.vertices.columns.at("uv");
    for (int axis = 0; axis < 2; ++axis) {
        const auto component = static_cast<std::size_t>(axis);
        const FloatRange range = fit ? rangeOf(uvs.floats(component)) : FloatRange{0, 1, true};
        parallelFor(uvs.size(), [&, values = uvs.editFloats(component)](std::size_t vertex) {
            values[vertex] =
                glm::mix(low[axis], high[axis],
                         range.high > range.low ? (values[vertex] - range.low) / (range.high - range.low) : 0.5F);
        });
    }
    return mesh;
}

}  // namespace kiln
