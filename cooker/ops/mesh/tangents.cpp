#include "ops/mesh/tangents.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "math/parallel.h"
#include "ops/mesh/accumulate.h"

namespace kiln {
namespace {

/// The direction in which u grows: on one triangle, or summed over the triangles at a vertex.
struct UvDirection {
    static constexpr std::uint32_t unmirrored = 1;
    static constexpr std::uint32_t mirrored = 2;

    vec3 alongU{0};
    std::uint32_t handedness = 0;  ///< A mask of the two bits above. A triangle whose UVs have no area sets neither.

    bool isMirrored() const { return handedness == mirrored; }
    bool isMixed() const { return handedness == (unmirrored | mirrored); }
};

class UvDirectionOfTriangle {
public:
    explicit UvDirectionOfTriangle(const Attributes& vertices)
        : positions_(vertices.positions()), uvs_(vertices.view<2>("uv")) {}

    UvDirection operator()(std::uint32_t a, std::uint32_t b, std::uint32_t c) const {
        const vec2 uvToB = uvs_[b] - uvs_[a];
        const vec2 uvToC = uvs_[c] - uvs_[a];
        const float uvArea = uvToB.x * uvToC.y - uvToB.y * uvToC.x;
        if (uvArea == 0) {
            return {};
        }

        const vec3 toB = positions_[b] - positions_[a];
        const vec3 toC = positions_[c] - positions_[a];
        const vec3 direction = normalizeOr(toB * uvToC.y - toC * uvToB.y, vec3(0));

        // v runs down the texture, so unmirrored UVs wind clockwise and have a negative area.
        if (uvArea < 0) {
            return {.alongU = -direction, .handedness = UvDirection::unmirrored};
        }
        return {.alongU = direction, .handedness = UvDirection::mirrored};
    }

private:
    VectorView<3, const float> positions_;
    VectorView<2, const float> uvs_;
};

Array<UvDirection> sumUvDirections(const Mesh& mesh) {
    const auto add = [](UvDirection& sum, const UvDirection& face, std::uint32_t /*next*/, std::uint32_t /*previous*/) {
        sum.alongU += face.alongU;
        sum.handedness |= face.handedness;
    };
    return accumulateAtVertices<UvDirection>(mesh, UvDirectionOfTriangle(mesh.vertices), add);
}

/// Gives the mirrored triangles their own copies of the vertices that they share with unmirrored ones.
Mesh splitAtUvMirrors(Mesh mesh, const Array<UvDirection>& sums) {
    std::vector<std::uint32_t> sourceRows(mesh.vertices.size);
    std::iota(sourceRows.begin(), sourceRows.end(), 0U);

    // A vertex that needs no copy stands for itself.
    std::vector<std::uint32_t> mirroredCopies = sourceRows;
    for (std::uint32_t vertex = 0; vertex < sums.size(); ++vertex) {
        if (sums[vertex].isMixed()) {
            mirroredCopies[vertex] = static_cast<std::uint32_t>(sourceRows.size());
            sourceRows.push_back(vertex);
        }
    }

    const UvDirectionOfTriangle directionOf(mesh.vertices);
    std::uint32_t* indices = mesh.indices.edit();
    parallelFor(mesh.triangleCount(), [&, indices](std::size_t triangle) {
        const std::span<std::uint32_t> corners(indices + triangle * 3, 3);
        if (directionOf(corners[0], corners[1], corners[2]).isMirrored()) {
            for (std::uint32_t& vertex : corners) {
                vertex = mirroredCopies[vertex];
            }
        }
    });

    mesh.vertices = gather(mesh.vertices, sourceRows);
    return mesh;
}

vec4 tangentFromUvDirection(const UvDirection& direction, vec3 normal) {
    const float sign = direction.isMirrored() ? -1.0F : 1.0F;
    const vec3 inPlane = direction.alongU - normal * glm::dot(normal, direction.alongU);
    const float squaredLength = glm::dot(inPlane, inPlane);
    if (squaredLength > 1e-6F) {
        return {inPlane * (1 / std::sqrt(squaredLength)), sign};
    }
    return {perpendicular(normal), sign};
}

}  // namespace

Mesh withTangents(Mesh mesh) {
    Array<UvDirection> sums = sumUvDirections(mesh);
    if (std::any_of(sums.begin(), sums.end(), [](const UvDirection& sum) { return sum.isMixed(); })) {
        mesh = splitAtUvMirrors(std::move(mesh), sums);
        sums = sumUvDirections(mesh);
    }

    const UvDirection* directions = sums.data();
    const auto normals = mesh.vertices.view<3>("normal");
    const auto tangents = mesh.vertices.create<4>("tangent");
    parallelFor(sums.size(), [directions, normals, tangents](std::size_t vertex) {
        tangents.set(vertex, tangentFromUvDirection(directions[vertex], normals[vertex]));
    });
    return mesh;
}

}  // namespace kiln
