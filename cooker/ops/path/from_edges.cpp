#include "ops/path/from_edges.h"

#include <array>

#include "ops/mesh/measure.h"
#include "ops/mesh/normals.h"

namespace kiln {
namespace {

bool isEdgeOfKind(const Mesh& mesh, const Edge& edge, EdgeKind kind, float sharpCosine) {
    const bool isBorder = edge.triangles == 1;
    if (kind == EdgeKind::All || isBorder) {
        return true;
    }
    if (kind == EdgeKind::Border) {
        return false;
    }

    const vec3 firstNormal = normalOfTriangle(mesh, edge.corner / 3);
    const vec3 lastNormal = normalOfTriangle(mesh, edge.lastCorner / 3);
    return glm::dot(firstNormal, lastNormal) < sharpCosine;
}

/// Joins edges into chains, which pass through the vertices where exactly two edges meet.
class EdgeChainer {
public:
    EdgeChainer(std::vector<Edge> edges, std::size_t vertexCount)
        : edges_(std::move(edges)), junctions_(vertexCount), isTaken_(edges_.size()) {
        for (std::uint32_t edge = 0; edge < edges_.size(); ++edge) {
            junctions_[edges_[edge].from].add(edge);
            junctions_[edges_[edge].to].add(edge);
        }
    }

    Paths chainAll(const Attributes& vertices) {
        // Chains with ends go first, so that none is started in its middle.
        for (std::uint32_t edge = 0; edge < edges_.size(); ++edge) {
            for (const std::uint32_t end : {edges_[edge].from, edges_[edge].to}) {
                if (!isTaken_[edge] && !junctions_[end].passesThrough()) {
                    followChain(edge, end);
                }
            }
        }

        // The edges that remain form plain loops, which may start anywhere.
        for (std::uint32_t edge = 0; edge < edges_.size(); ++edge) {
            if (!isTaken_[edge]) {
                followChain(edge, edges_[edge].from);
            }
        }

        Attributes points = gather(vertices, rows_);
        points.columns.erase("id");
        return {.points = points, .runs = runs_};
    }

private:
    /// The edges that meet at one vertex.
    struct Junction {
        std::uint32_t edgeCount = 0;
        std::array<std::uint32_t, 2> firstEdges{};

        void add(std::uint32_t edge) {
            if (edgeCount < firstEdges.size()) {
                firstEdges[edgeCount] = edge;
            }
            ++edgeCount;
        }

        bool passesThrough() const { return edgeCount == 2; }
        std::uint32_t edgeAfter(std::uint32_t edge) const {
            return edge == firstEdges[0] ? firstEdges[1] : firstEdges[0];
        }
    };

    std::uint32_t otherEnd(std::uint32_t edge, std::uint32_t end) const {
        return end == edges_[edge].from ? edges_[edge].to : edges_[edge].from;
    }

    void followChain(std::uint32_t edge, std::uint32_t start) {
        const auto firstRow = static_cast<std::uint32_t>(rows_.size());
        rows_.push_back(start);
        isTaken_[edge] = true;

        std::uint32_t vertex = otherEnd(edge, start);
        while (vertex != start && junctions_[vertex].passesThrough()) {
            rows_.push_back(vertex);
            edge = junctions_[vertex].edgeAfter(edge);
            isTaken_[edge] = true;
            vertex = otherEnd(edge, vertex);
        }

        const bool isClosed = vertex == start;
        if (!isClosed) {
            rows_.push_back(vertex);
        }
        const std::uint32_t count = static_cast<std::uint32_t>(rows_.size()) - firstRow;
        runs_.push_back({.first = firstRow, .count = count, .closed = isClosed});
    }

    std::vector<Edge> edges_;
    std::vector<Junction> junctions_;
    std::vector<bool> isTaken_;
    std::vector<std::uint32_t> rows_;
    std::vector<Path> runs_;
};

}  // namespace

Paths pathsFromEdges(const Mesh& mesh, EdgeKind kind, float degrees) {
    const float sharpCosine = creaseCosine(degrees);
    std::vector<Edge> edges = edgesOf(mesh);
    std::erase_if(edges, [&](const Edge& edge) { return !isEdgeOfKind(mesh, edge, kind, sharpCosine); });

    EdgeChainer chainer(std::move(edges), mesh.vertices.size);
    return chainer.chainAll(mesh.vertices);
}

}  // namespace kiln
