#include "ops/mesh/measure.h"

#include "ops/mesh/normals.h"
#include "values/spatial_index.h"

namespace kiln {
namespace {

float furthestFrom(const Mesh& surface, const Attributes& points) {
    constexpr std::size_t samples = 4096;
    const SpatialIndex index(surface);
    const auto positions = points.positions();
    float furthest = 0;
    for (std::size_t row = 0; row < points.size && !index.empty(); row += points.size / samples + 1) {
        const vec3 point = positions[row];
        furthest = std::max(
            furthest, glm::distance(point, index.positionOf(index.nearestOn(index.nearestElement(point), point))));
    }
    return furthest;
}

}  // namespace

std::vector<Edge> edgesOf(const Mesh& mesh) {
    const Indices place = firstEqualVertices(mesh.vertices, {"position"});
    const auto endsOf = [&](std::size_t corner) {
        return std::pair(place[mesh.indices[corner]], place[mesh.indices[corner - corner % 3 + (corner + 1) % 3]]);
    };
    std::vector<std::uint32_t> lows(mesh.indices.size());
    std::vector<std::uint32_t> highs(mesh.indices.size());
    for (std::size_t corner = 0; corner < lows.size(); ++corner) {
        const auto [from, to] = endsOf(corner);
        lows[corner] = std::min(from, to);
        highs[corner] = std::max(from, to);
    }
    Indices first = firstEqualRows(std::array<const std::uint32_t*, 2>{lows.data(), highs.data()}, lows.size());
    std::uint32_t* numbers = first.edit();
    std::vector<Edge> edges;
    for (std::uint32_t corner = 0; corner < lows.size(); ++corner) {
        if (const auto [from, to] = endsOf(corner); from != to && numbers[corner] == corner) {
            numbers[corner] = static_cast<std::uint32_t>(edges.size());
            edges.push_back({from, to, corner, corner, 1});
        } else if (from != to) {
            Edge& edge = edges[numbers[numbers[corner]]];
            edge.lastCorner = corner;
            ++edge.triangles;
        }
    }
    return edges;
}

std::size_t countOpenEdges(const Mesh& mesh) {
    return static_cast<std::size_t>(std::ranges::count(edgesOf(mesh), 1U, &Edge::triangles));
}

Bulk bulkOf(const Mesh& mesh) {
    const glm::dvec3 middle = boundsOf(mesh.vertices.at("position")).center();
    const auto corner = [&](std::size_t at) {
        return glm::dvec3(mesh.vertices.positions()[mesh.indices[at]]) - middle;
    };
    Bulk bulk;
    glm::dvec3 moment(0);
    for (std::size_t at = 0; at < mesh.indices.size(); at += 3) {
        const glm::dvec3 across = glm::cross(corner(at + 1) - corner(at), corner(at + 2) - corner(at));
        const double volume = glm::dot(corner(at), across) / 6;
        bulk.volume += volume;
        bulk.area += glm::length(across) / 2;
        moment += (corner(at) + corner(at + 1) + corner(at + 2)) * (volume / 4);
    }
    bulk.centre = bulk.volume != 0 ? middle + moment / bulk.volume : middle;
    return bulk;
}

vec3 normalOfTriangle(const Mesh& mesh, std::size_t triangle) {
    const auto corner = [&, positions = mesh.vertices.positions()](std::size_t at) {
        return positions[mesh.indices[triangle * 3 + at]];
    };
    return normalizeOr(glm::cross(corner(1) - corner(0), corner(2) - corner(0)), vec3(0));
}

float surfaceDistance(const Mesh& one, const Mesh& other) {
    return std::max(furthestFrom(one, other.vertices), furthestFrom(other, one.vertices));
}

}  // namespace kiln
