#include "ops/mesh/extrude.h"

#include <glm/matrix.hpp>

#include "math/parallel.h"
#include "ops/geo/merge.h"
#include "ops/geo/transform.h"
#include "ops/mesh/measure.h"
#include "ops/mesh/normals.h"
#include "ops/mesh/select.h"

namespace kiln {
namespace {

/// Finds the shortest move that takes a point one unit out of each of several planes, as nearly as can be.
class Offset {
public:
    void add(vec3 normal) {
        const glm::dvec3 direction = normal;
        spread_ += glm::dmat3(direction * direction.x, direction * direction.y, direction * direction.z);
        sum_ += direction;
    }

    vec3 solve() const {
        // The damping ignores directions that the planes hardly constrain; the later rounds take back what it cost.
        const double damping = 0.002 * (spread_[0][0] + spread_[1][1] + spread_[2][2]);
        if (damping == 0) {
            return vec3(0);
        }
        const glm::dmat3 inverse = glm::inverse(spread_ + glm::dmat3(damping));
        glm::dvec3 move(0);
        for (int round = 0; round < 4; ++round) {
            move += inverse * (sum_ - spread_ * move);
        }
        return move;
    }

private:
    glm::dmat3 spread_{0};
    glm::dvec3 sum_{0};
};

std::uint32_t nextCorner(std::uint32_t corner) { return corner - corner % 3 + (corner + 1) % 3; }

Mesh movedCopy(const Mesh& region, const std::vector<Edge>& rim, const Extrusion& extrusion) {
    const auto positions = region.vertices.positions();
    const Indices place = firstEqualVertices(region.vertices, {"position"});
    std::vector<Offset> outward(region.vertices.size);
    std::vector<Offset> inward(extrusion.inset != 0 ? region.vertices.size : 0);
    for (std::size_t corner = 0; corner < region.indices.size(); ++corner) {
        outward[place[region.indices[corner]]].add(normalOfTriangle(region, corner / 3));
    }
    for (const Edge& edge : inward.empty() ? std::vector<Edge>() : rim) {
        const vec3 across = normalizeOr(
            glm::cross(normalOfTriangle(region, edge.corner / 3), positions[edge.to] - positions[edge.from]), vec3(0));
        inward[edge.from].add(across);
        inward[edge.to].add(across);
    }
    Mesh moved = region;
    parallelFor(region.vertices.size, [&, out = moved.vertices.create<3>("position")](std::size_t vertex) {
        const std::uint32_t at = place[vertex];
        out.set(vertex, positions[at] + outward[at].solve() * extrusion.distance +
                            (inward.empty() ? vec3(0) : inward[at].solve() * extrusion.inset));
    });
    refreshNormals(moved, region.vertices);
    return moved;
}

Mesh wallsBetween(const Mesh& region, const Mesh& moved, const std::vector<Edge>& rim) {
    const auto top = static_cast<std::uint32_t>(region.vertices.size);
    std::vector<std::uint32_t> rows;
    std::vector<std::uint32_t> owners;
    std::vector<std::uint32_t> indices;
    for (const Edge& edge : rim) {
        const auto first = static_cast<std::uint32_t>(rows.size());
        const std::uint32_t from = region.indices[edge.corner];
        const std::uint32_t to = region.indices[nextCorner(edge.corner)];
        rows.insert(rows.end(), {from, to, to + top, from + top});
        indices.insert(indices.end(), {first, first + 1, first + 2, first, first + 2, first + 3});
        owners.insert(owners.end(), 2, edge.corner / 3);
    }
    Mesh walls = withTriangles(region, owners);
    walls.indices = indices;
    walls.vertices = gather(concatenate(std::array{region.vertices, moved.vertices}), rows);
    parallelFor(rows.size(), [uvs = walls.vertices.create<2>("uv")](std::size_t vertex) {
        constexpr std::array<vec2, 4> corners{{{0, 1}, {1, 1}, {1, 0}, {0, 0}}};
        uvs.set(vertex, corners[vertex % 4]);
    });
    return withNormalsByAngle(withoutCollapsedTriangles(walls), 30);
}

}  // namespace

Mesh extrude(const Mesh& mesh, const Words& chosen, const Extrusion& extrusion) {
    const auto part = [&](bool isChosen) {
        return withoutUnusedVertices(withTriangles(mesh, rowsWhere(chosen.size(), [&](std::size_t triangle) {
                                                             return (chosen[triangle] != 0) == isChosen;
                                                         }).span()));
    };
    const Mesh region = part(true);
    std::vector<Edge> rim = edgesOf(region);
    std::erase_if(rim, [](const Edge& edge) { return edge.triangles != 1; });
    const Mesh moved = movedCopy(region, rim, extrusion);
    std::vector<Mesh> parts{moved, wallsBetween(region, moved, rim)};
    if (extrusion.solid) {
        parts.push_back(insideOut(region));
        if (extrusion.distance < 0) {
            std::ranges::transform(parts, parts.begin(), insideOut);
        }
    }
    parts.insert(parts.begin(), part(false));
    return mergeMeshes(parts);
}

}  // namespace kiln
