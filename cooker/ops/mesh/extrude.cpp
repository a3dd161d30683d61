#include "ops/mesh/extrude.h"

#include <array>
#include <glm/matrix.hpp>

#include "math/parallel.h"
#include "ops/geo/merge.h"
#include "ops/geo/transform.h"
#include "ops/mesh/measure.h"
#include "ops/mesh/normals.h"
#include "ops/mesh/select.h"
#include "ops/mesh/triangles.h"

namespace kiln {
namespace {

/// Finds the shortest move that takes a point one unit out of each of several planes, by least squares.
class PlaneOffsetSolver {
public:
    void addPlane(vec3 normal) {
        const glm::dvec3 direction = normal;
        outerProducts_ += glm::dmat3(direction * direction.x, direction * direction.y, direction * direction.z);
        normalSum_ += direction;
    }

    vec3 solve() const {
        // The damping ignores directions that the planes hardly constrain.
        constexpr double dampingShare = 0.002;
        const double trace = outerProducts_[0][0] + outerProducts_[1][1] + outerProducts_[2][2];
        const double damping = dampingShare * trace;
        if (damping == 0) {
            return vec3(0);
        }

        // The damping also shortens the move, and each round after the first corrects for that.
        constexpr int rounds = 4;
        const glm::dmat3 inverse = glm::inverse(outerProducts_ + glm::dmat3(damping));
        glm::dvec3 move(0);
        for (int round = 0; round < rounds; ++round) {
            const glm::dvec3 residual = normalSum_ - outerProducts_ * move;
            move += inverse * residual;
        }
        return move;
    }

private:
    glm::dmat3 outerProducts_{0};
    glm::dvec3 normalSum_{0};
};

/// The planes of the triangles around each position, held by the first vertex at that position.
std::vector<PlaneOffsetSolver> outwardSolvers(const Mesh& region, const Indices& firstAtPosition) {
    std::vector<PlaneOffsetSolver> solvers(region.vertices.size);
    for (std::size_t corner = 0; corner < region.indices.size(); ++corner) {
        const std::uint32_t vertex = firstAtPosition[region.indices[corner]];
        solvers[vertex].addPlane(normalOfTriangle(region, corner / 3));
    }
    return solvers;
}

/// The planes that stand on the rim's edges and face into the region.
std::vector<PlaneOffsetSolver> inwardSolvers(const Mesh& region, const std::vector<Edge>& rim) {
    const auto positions = region.vertices.positions();
    std::vector<PlaneOffsetSolver> solvers(region.vertices.size);
    for (const Edge& edge : rim) {
        const vec3 faceNormal = normalOfTriangle(region, edge.corner / 3);
        const vec3 alongEdge = positions[edge.to] - positions[edge.from];
        const vec3 inward = normalizeOr(glm::cross(faceNormal, alongEdge), vec3(0));
        solvers[edge.from].addPlane(inward);
        solvers[edge.to].addPlane(inward);
    }
    return solvers;
}

Mesh movedRegion(const Mesh& region, const std::vector<Edge>& rim, const Extrusion& extrusion) {
    const Indices firstAtPosition = firstEqualVertices(region.vertices, {"position"});
    const std::vector<PlaneOffsetSolver> outward = outwardSolvers(region, firstAtPosition);
    const bool hasInset = extrusion.inset != 0;
    std::vector<PlaneOffsetSolver> inward;
    if (hasInset) {
        inward = inwardSolvers(region, rim);
    }

    Mesh moved = region;
    const auto oldPositions = region.vertices.positions();
    const auto newPositions = moved.vertices.create<3>("position");
    parallelFor(region.vertices.size, [&, newPositions](std::size_t vertex) {
        const std::uint32_t first = firstAtPosition[vertex];
        const vec3 lift = outward[first].solve() * extrusion.distance;
        vec3 inset(0);
        if (hasInset) {
            inset = inward[first].solve() * extrusion.inset;
        }
        newPositions.set(vertex, oldPositions[first] + lift + inset);
    });
    refreshNormals(moved, region.vertices);
    return moved;
}

/// One quad for each edge of the rim, with the material and level of the triangle at that edge.
Mesh extrusionWalls(const Mesh& region, const Mesh& moved, const std::vector<Edge>& rim) {
    // Source rows count through the region's vertices and then through the moved ones.
    const auto firstMovedRow = static_cast<std::uint32_t>(region.vertices.size);
    std::vector<std::uint32_t> sourceRows;
    std::vector<std::uint32_t> sourceTriangles;
    std::vector<std::uint32_t> indices;
    for (const Edge& edge : rim) {
        const auto first = static_cast<std::uint32_t>(sourceRows.size());
        const std::uint32_t from = region.indices[edge.corner];
        const std::uint32_t to = region.indices[nextCorner(edge.corner)];
        const std::uint32_t triangle = edge.corner / 3;
        sourceRows.insert(sourceRows.end(), {from, to, firstMovedRow + to, firstMovedRow + from});
        indices.insert(indices.end(), {first, first + 1, first + 2, first, first + 2, first + 3});
        sourceTriangles.insert(sourceTriangles.end(), {triangle, triangle});
    }

    Mesh walls = withTriangles(region, sourceTriangles);
    walls.indices = indices;
    walls.vertices = gather(concatenate(std::array{region.vertices, moved.vertices}), sourceRows);

    const auto uvs = walls.vertices.create<2>("uv");
    parallelFor(sourceRows.size(), [uvs](std::size_t vertex) {
        constexpr std::array<vec2, 4> quadUvs{{{0, 1}, {1, 1}, {1, 0}, {0, 0}}};
        uvs.set(vertex, quadUvs[vertex % 4]);
    });

    constexpr float creaseDegrees = 30;
    return withNormalsByAngle(withoutCollapsedTriangles(walls), creaseDegrees);
}

}  // namespace

Mesh extrude(const Mesh& mesh, const Words& chosen, const Extrusion& extrusion) {
    const auto isChosen = [&](std::size_t triangle) { return chosen[triangle] != 0; };
    const Mesh region = extractTriangles(mesh, rowsWhere(chosen.size(), isChosen).span());
    std::vector<Edge> rim = edgesOf(region);
    std::erase_if(rim, [](const Edge& edge) { return edge.triangles != 1; });

    const Mesh moved = movedRegion(region, rim, extrusion);
    std::vector<Mesh> parts{moved, extrusionWalls(region, moved, rim)};
    if (extrusion.solid) {
        parts.push_back(insideOut(region));
    }
    // A solid that grew backward has all its faces looking inward.
    if (extrusion.solid && extrusion.distance < 0) {
        for (Mesh& part : parts) {
            part = insideOut(std::move(part));
        }
    }

    const auto isUnchosen = [&](std::size_t triangle) { return chosen[triangle] == 0; };
    Mesh untouched = extractTriangles(mesh, rowsWhere(chosen.size(), isUnchosen).span());
    parts.insert(parts.begin(), std::move(untouched));
    return mergeMeshes(parts);
}

}  // namespace kiln
