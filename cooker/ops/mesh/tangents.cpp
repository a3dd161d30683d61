#include "ops/mesh/tangents.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numbers>
#include <numeric>

#include "math/parallel.h"
#include "math/simd.h"
#include "ops/mesh/accumulate.h"
#include "ops/mesh/normals.h"

namespace kiln {
namespace {

constexpr std::size_t verticesPerTangentTask = 16384;

/// The direction in which u grows: on one triangle, or summed over the triangles at a vertex.
struct UvDirection {
    static constexpr std::uint32_t unmirrored = 1;
    static constexpr std::uint32_t mirrored = 2;

    vec3 alongU{0};
    std::uint32_t handedness = 0;  ///< A mask of the two bits above. A triangle whose UVs have no area sets neither.

    bool isMirrored() const { return handedness == mirrored; }
    float sign() const { return isMirrored() ? -1.0F : 1.0F; }
    bool isMixed() const { return handedness == (unmirrored | mirrored); }
};

class UvDirectionOfTriangle {
public:
    UvDirectionOfTriangle(const Attributes& vertices, const std::string& uvs)
        : positions_(vertices.positions()), uvs_(vertices.view<2>(uvs)) {}

    [[gnu::always_inline]] UvDirection operator()(std::uint32_t a, std::uint32_t b, std::uint32_t c) const {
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

Array<UvDirection> sumUvDirections(const Mesh& mesh, const std::string& uvs) {
    const auto add = [](UvDirection& sum, const UvDirection& face, std::uint32_t /*next*/, std::uint32_t /*previous*/) {
        sum.alongU += face.alongU;
        sum.handedness |= face.handedness;
    };
    return accumulateAtVertices<UvDirection>(mesh, UvDirectionOfTriangle(mesh.vertices, uvs), add);
}

/// Gives the mirrored triangles their own copies of the vertices that they share with unmirrored ones.
Mesh splitAtUvMirrors(Mesh mesh, const std::string& uvs, const Array<UvDirection>& sums) {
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

    const UvDirectionOfTriangle directionOf(mesh.vertices, uvs);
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

bool hasMixedVertex(const Array<UvDirection>& sums) {
    std::atomic<bool> isFound = false;
    parallelRanges(sums.size(), verticesPerTangentTask, [&](std::size_t first, std::size_t last) {
        if (std::ranges::any_of(sums.span().subspan(first, last - first), &UvDirection::isMixed)) {
            isFound = true;
        }
    });
    return isFound;
}

/// A vertex whose direction lies along its normal gets a sign of 0, so that the loop needs no branch and vectorises.
void writeUsualTangents(const UvDirection* directions, VectorView<3, const float> normals,
                        VectorView<4, float> tangents, std::size_t first, std::size_t last) {
#pragma omp simd
    for (std::size_t vertex = first; vertex < last; ++vertex) {
        const float normalX = normals.components[0][vertex];
        const float normalY = normals.components[1][vertex];
        const float normalZ = normals.components[2][vertex];
        const UvDirection& direction = directions[vertex];
        const float along = normalX * direction.alongU.x + normalY * direction.alongU.y + normalZ * direction.alongU.z;
        const float x = direction.alongU.x - normalX * along;
        const float y = direction.alongU.y - normalY * along;
        const float z = direction.alongU.z - normalZ * along;
        const float squaredLength = x * x + y * y + z * z;
        const float scale = 1 / std::sqrt(squaredLength);
        const float sign = direction.sign();
        tangents.components[0][vertex] = x * scale;
        tangents.components[1][vertex] = y * scale;
        tangents.components[2][vertex] = z * scale;
        tangents.components[3][vertex] = squaredLength > 1e-6F ? sign : 0;
    }
}

/// The arc cosine to within 0.0001, by formula 4.4.45 of Abramowitz and Stegun's handbook.
float angleOfCosine(float cosine) {
    const float size = std::min(std::abs(cosine), 1.0F);
    const float acute =
        std::sqrt(1 - size) * (1.5707288F + size * (-0.2121144F + size * (0.0742610F - size * 0.0187293F)));
    return cosine < 0 ? std::numbers::pi_v<float> - acute : acute;
}

/// The direction within the plane that a normal stands on, or zero.
vec3 flattenedOnto(vec3 normal, vec3 direction) {
    return normalizeOr(direction - normal * glm::dot(normal, direction), vec3(0));
}

/// Replaces each sum's direction with MikkTSpace's. There a triangle counts by its angle, as seen along the vertex's
/// normal, and vertices are one if they have the same position, normal, UV and handedness.
void weighUvDirectionsByAngle(const Mesh& mesh, const std::string& uvs, Array<UvDirection>& sums) {
    const UvDirectionOfTriangle directionOf(mesh.vertices, uvs);
    const auto positions = mesh.vertices.positions();
    const auto normals = mesh.vertices.view<3>("normal");
    Array<vec3> ofCorners(mesh.indices.size());
    vec3* weighted = ofCorners.edit();
    parallelFor(mesh.triangleCount(), [&, weighted](std::size_t triangle) {
        const std::uint32_t* rows = &mesh.indices[triangle * 3];
        const vec3 alongU = directionOf(rows[0], rows[1], rows[2]).alongU;
        for (std::size_t corner = 0; corner < 3; ++corner) {
            const vec3 normal = normals[rows[corner]];
            const vec3 toNext = flattenedOnto(normal, positions[rows[(corner + 1) % 3]] - positions[rows[corner]]);
            const vec3 toPrevious = flattenedOnto(normal, positions[rows[(corner + 2) % 3]] - positions[rows[corner]]);
            weighted[triangle * 3 + corner] =
                flattenedOnto(normal, alongU) * angleOfCosine(glm::dot(toNext, toPrevious));
        }
    });

    const Indices firstEqual = firstEqualVertices(mesh.vertices, {"position", "normal", uvs});
    const auto groupOf = [&](std::size_t vertex) {
        return std::size_t{firstEqual[vertex]} * 2 + (sums[vertex].isMirrored() ? 1 : 0);
    };
    std::vector<vec3> ofGroups(sums.size() * 2, vec3(0));
    for (std::size_t corner = 0; corner < mesh.indices.size(); ++corner) {
        ofGroups[groupOf(mesh.indices[corner])] += ofCorners[corner];
    }
    UvDirection* directions = sums.edit();
    for (std::size_t vertex = 0; vertex < sums.size(); ++vertex) {
        directions[vertex].alongU = normalizeOr(ofGroups[groupOf(vertex)], vec3(0));
    }
}

inline bool isNearlyUnitLength(vec3 direction) {
    constexpr float tolerance = 1e-4F;
    return std::abs(glm::dot(direction, direction) - 1) < tolerance;
}

bool allHaveUnitLength(const Column& directions) {
    // The loop counts instead of returning early, so that it can be vectorised.
    const auto vectors = view<3>(directions);
    const std::size_t count = directions.size();
    std::uint32_t exceptions = 0;
    for (std::size_t row = 0; row < count; ++row) {
        exceptions += static_cast<std::uint32_t>(!isNearlyUnitLength(vectors[row]));
    }
    return exceptions == 0;
}

/// glTF requires unit length, whatever a graph's code wrote. Vectors that already have it stay as they are.
void normaliseForGltf(Column& directions) {
    if (allHaveUnitLength(directions)) {
        return;
    }
    const auto vectors = edit<3>(directions);
    parallelFor(directions.size(), [vectors](std::size_t row) {
        const vec3 direction = vectors[row];
        if (!isNearlyUnitLength(direction)) {
            vectors.set(row, normalizeOr(direction, {0, 1, 0}));
        }
    });
}

/// glTF requires a tangent's fourth component, its handedness, to be exactly 1 or -1.
void snapTangentSigns(Column& tangents) {
    float* signs = tangents.editFloats(3);
    const std::size_t count = tangents.size();
    for (std::size_t row = 0; row < count; ++row) {
        signs[row] = signs[row] < 0 ? -1.0F : 1.0F;
    }
}

}  // namespace

Mesh withTangents(Mesh mesh, const TangentRule& rule) {
    Array<UvDirection> sums = sumUvDirections(mesh, rule.uvs);
    if (hasMixedVertex(sums)) {
        mesh = splitAtUvMirrors(std::move(mesh), rule.uvs, sums);
        sums = sumUvDirections(mesh, rule.uvs);
    }
    if (rule.isExact) {
        weighUvDirectionsByAngle(mesh, rule.uvs, sums);
    }

    const UvDirection* directions = sums.data();
    const auto normals = mesh.vertices.view<3>("normal");
    const auto tangents = mesh.vertices.create<4>("tangent");
    parallelRanges(sums.size(), verticesPerTangentTask, [&](std::size_t first, std::size_t last) {
        vectorised([&] { writeUsualTangents(directions, normals, tangents, first, last); });
        for (std::size_t vertex = first; vertex < last; ++vertex) {
            if (tangents.components[3][vertex] == 0) {
                tangents.set(vertex, vec4(perpendicular(normals[vertex]), directions[vertex].sign()));
            }
        }
    });
    return mesh;
}

void completeShading(Mesh& mesh, const TangentRule& rule) {
    Attributes& vertices = mesh.vertices;
    if (vertices.has("normal")) {
        normaliseForGltf(vertices.writable("normal"));
    }

    if (vertices.has("tangent")) {
        Column& tangents = vertices.writable("tangent");
        if (tangents.type == Type::Vec4) {
            normaliseForGltf(tangents);
            snapTangentSigns(tangents);
        }
    } else if (vertices.has("normal") && vertices.has(rule.uvs)) {
        mesh = withTangents(std::move(mesh), rule);
    }
}

}  // namespace kiln
