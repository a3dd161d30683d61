#include "ops/mesh/tangents.h"

#include <numeric>

#include "ops/mesh/accumulate.h"
#include "ops/mesh/select.h"

namespace kiln {
namespace {

constexpr std::uint32_t plain = 1;
constexpr std::uint32_t mirrored = 2;

struct Direction {
    vec3 alongU{0};
    std::uint32_t hands = 0;  ///< None where the UVs have no area.
};

struct MeasureTriangle {
    VectorView<3, const float> positions;
    VectorView<2, const float> uvs;

    Direction operator()(std::uint32_t a, std::uint32_t b, std::uint32_t c) const {
        const vec2 toB = uvs[b] - uvs[a];
        const vec2 toC = uvs[c] - uvs[a];
        const float area = toB.x * toC.y - toB.y * toC.x;
        if (area == 0) {
            return {};
        }
        // v runs down the texture, so unmirrored UVs wind clockwise.
        const vec3 alongU =
            normalizeOr((positions[b] - positions[a]) * toC.y - (positions[c] - positions[a]) * toB.y, vec3(0));
        return area < 0 ? Direction{-alongU, plain} : Direction{alongU, mirrored};
    }
};

Array<Direction> sumDirections(const Mesh& mesh) {
    return accumulateAtVertices<Direction>(mesh,
                                           MeasureTriangle{mesh.vertices.positions(), mesh.vertices.view<2>("uv")},
                                           [](Direction& sum, const Direction& face, std::uint32_t, std::uint32_t) {
                                               sum.alongU += face.alongU;
                                               sum.hands |= face.hands;
                                           });
}

/// Gives the mirrored triangles their own copies of the vertices that they share with plain ones.
Mesh splitAtMirrors(Mesh mesh, const Array<Direction>& sums) {
    std::vector<std::uint32_t> rows(mesh.vertices.size);
    std::iota(rows.begin(), rows.end(), 0U);
    std::vector<std::uint32_t> copies = rows;
    for (std::uint32_t vertex = 0; vertex < sums.size(); ++vertex) {
        if (sums[vertex].hands == (plain | mirrored)) {
            copies[vertex] = static_cast<std::uint32_t>(rows.size());
            rows.push_back(vertex);
        }
    }
    const MeasureTriangle measure{mesh.vertices.positions(), mesh.vertices.view<2>("uv")};
    parallelFor(mesh.triangleCount(), [&, indices = mesh.indices.edit()](std::size_t triangle) {
        std::uint32_t* corners = indices + triangle * 3;
        if (measure(corners[0], corners[1], corners[2]).hands == mirrored) {
            std::transform(corners, corners + 3, corners, [&](std::uint32_t vertex) { return copies[vertex]; });
        }
    });
    mesh.vertices = gather(mesh.vertices, rows);
    return mesh;
}

}  // namespace

Mesh withTangents(Mesh mesh) {
    Array<Direction> sums = sumDirections(mesh);
    if (std::ranges::find(sums, plain | mirrored, &Direction::hands) != sums.end()) {
        mesh = splitAtMirrors(std::move(mesh), sums);
        sums = sumDirections(mesh);
    }
    parallelFor(sums.size(), [sum = sums.data(), normals = mesh.vertices.view<3>("normal"),
                              tangents = mesh.vertices.create<4>("tangent")](std::size_t vertex) {
        const vec3 normal = normals[vertex];
        const vec3 inPlane = sum[vertex].alongU - normal * glm::dot(normal, sum[vertex].alongU);
        const float squared = glm::dot(inPlane, inPlane);
        tangents.set(vertex, {squared > 1e-6F ? inPlane * (1 / std::sqrt(squared)) : perpendicular(normal),
                              sum[vertex].hands == mirrored ? -1 : 1});
    });
    return mesh;
}

}  // namespace kiln
