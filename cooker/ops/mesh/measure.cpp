#include "ops/mesh/measure.h"

#include <algorithm>
#include <array>

#include "ops/mesh/normals.h"
#include "ops/mesh/triangles.h"
#include "values/spatial_index.h"

namespace kiln {
namespace {

float furthestSampleFromSurface(const Mesh& surface, const Attributes& points) {
    const SpatialIndex index(surface);
    if (index.empty()) {
        return 0;
    }

    constexpr std::size_t mostSamples = 4096;
    const std::size_t stride = points.size / mostSamples + 1;
    const auto positions = points.positions();
    float furthest = 0;
    for (std::size_t row = 0; row < points.size; row += stride) {
        const vec3 point = positions[row];
        const Blend nearest = index.nearestOn(index.nearestElement(point), point);
        furthest = std::max(furthest, glm::distance(point, index.positionOf(nearest)));
    }
    return furthest;
}

}  // namespace

Indices firstCornersOfEdges(const Indices& indices, const Indices* aliases) {
    std::vector<std::uint32_t> lowEnds(indices.size());
    std::vector<std::uint32_t> highEnds(indices.size());
    for (std::size_t corner = 0; corner < indices.size(); ++corner) {
        std::uint32_t from = indices[corner];
        std::uint32_t to = indices[nextCorner(corner)];
        if (aliases != nullptr) {
            from = (*aliases)[from];
            to = (*aliases)[to];
        }
        lowEnds[corner] = std::min(from, to);
        highEnds[corner] = std::max(from, to);
    }

    const std::array<const std::uint32_t*, 2> keys{lowEnds.data(), highEnds.data()};
    return firstEqualRows(keys, indices.size());
}

std::vector<Edge> edgesOf(const Mesh& mesh) {
    const Indices firstAtPosition = firstEqualVertices(mesh.vertices, {"position"});

    // Each entry starts as the first corner of its edge. The loop replaces it with the edge's place in `edges`.
    Indices table = firstCornersOfEdges(mesh.indices, &firstAtPosition);
    std::uint32_t* entries = table.edit();

    std::vector<Edge> edges;
    for (std::uint32_t corner = 0; corner < mesh.indices.size(); ++corner) {
        const std::uint32_t from = firstAtPosition[mesh.indices[corner]];
        const std::uint32_t to = firstAtPosition[mesh.indices[nextCorner(corner)]];
        if (from == to) {
            continue;
        }

        const std::uint32_t firstCorner = entries[corner];
        if (firstCorner == corner) {
            entries[corner] = static_cast<std::uint32_t>(edges.size());
            edges.push_back({.from = from, .to = to, .corner = corner, .lastCorner = corner, .triangles = 1});
        } else {
            Edge& edge = edges[entries[firstCorner]];
            edge.lastCorner = corner;
            ++edge.triangles;
        }
    }
    return edges;
}

std::size_t countOpenEdges(const Mesh& mesh) {
    std::size_t count = 0;
    for (const Edge& edge : edgesOf(mesh)) {
        if (edge.triangles == 1) {
            ++count;
        }
    }
    return count;
}

Bulk bulkOf(const Mesh& mesh) {
    // The volume is a sum of signed tetrahedra. An apex in the middle of the mesh keeps rounding errors small.
    const glm::dvec3 apex = boundsOf(mesh.vertices.at("position")).center();
    const auto positions = mesh.vertices.positions();

    Bulk bulk;
    glm::dvec3 moment(0);
    for (std::size_t triangle = 0; triangle < mesh.triangleCount(); ++triangle) {
        const TrianglePoints points = pointsOfTriangle(positions, mesh.indices, triangle);
        const glm::dvec3 a = glm::dvec3(points.a) - apex;
        const glm::dvec3 b = glm::dvec3(points.b) - apex;
        const glm::dvec3 c = glm::dvec3(points.c) - apex;
        const glm::dvec3 areaNormal = glm::cross(b - a, c - a);
        const double volume = glm::dot(a, areaNormal) / 6;

        bulk.volume += volume;
        bulk.area += glm::length(areaNormal) / 2;
        moment += (a + b + c) * (volume / 4);
    }

    if (bulk.volume == 0) {
        bulk.centre = apex;
    } else {
        bulk.centre = apex + moment / bulk.volume;
    }
    return bulk;
}

vec3 normalOfTriangle(const Mesh& mesh, std::size_t triangle) {
    const TrianglePoints points = pointsOfTriangle(mesh.vertices.positions(), mesh.indices, triangle);
    return normalizeOr(points.areaNormal(), vec3(0));
}

float surfaceDistance(const Mesh& one, const Mesh& other) {
    const float fromOne = furthestSampleFromSurface(one, other.vertices);
    const float fromOther = furthestSampleFromSurface(other, one.vertices);
    return std::max(fromOne, fromOther);
}

}  // namespace kiln
