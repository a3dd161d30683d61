#include "ops/path/from_edges.h"

#include "math/portable.h"
#include "ops/mesh/measure.h"

namespace kiln {

Paths pathsFromEdges(const Mesh& mesh, EdgeKind kind, float degrees) {
    const float sharpest = sineCosineOfTurns(double{degrees} / 360).cosine - 1e-6F;
    std::vector<Edge> edges = edgesOf(mesh);
    std::erase_if(edges, [&](const Edge& edge) {
        const auto isSharp = [&] {
            return glm::dot(normalOfTriangle(mesh, edge.corner / 3), normalOfTriangle(mesh, edge.lastCorner / 3)) <
                   sharpest;
        };
        return kind != EdgeKind::All && edge.triangles > 1 && (kind == EdgeKind::Border || !isSharp());
    });
    std::vector<std::uint32_t> degree(mesh.vertices.size);
    std::vector<std::uint32_t> bothEdges(mesh.vertices.size);  // Where two meet, one XOR this gives the other.
    for (std::uint32_t index = 0; index < edges.size(); ++index) {
        for (const std::uint32_t end : {edges[index].from, edges[index].to}) {
            ++degree[end];
            bothEdges[end] ^= index;
        }
    }
    std::vector<bool> taken(edges.size());
    std::vector<std::uint32_t> rows;
    std::vector<Path> runs;
    const auto follow = [&](std::uint32_t index, std::uint32_t start) {
        const auto first = static_cast<std::uint32_t>(rows.size());
        std::uint32_t vertex = start;
        do {
            rows.push_back(vertex);
            taken[index] = true;
            vertex = edges[index].from ^ edges[index].to ^ vertex;
            index ^= bothEdges[vertex];
        } while (degree[vertex] == 2 && vertex != start);
        if (vertex != start) {
            rows.push_back(vertex);
        }
        runs.push_back({first, static_cast<std::uint32_t>(rows.size()) - first, vertex == start});
    };
    for (const bool loops : {false, true}) {
        for (std::uint32_t index = 0; index < edges.size(); ++index) {
            for (const std::uint32_t end : {edges[index].from, edges[index].to}) {
                if (!taken[index] && (loops || degree[end] != 2)) {
                    follow(index, end);
                }
            }
        }
    }
    Attributes points = gather(mesh.vertices, rows);
    points.columns.erase("id");
    return {points, runs};
}

}  // namespace kiln
