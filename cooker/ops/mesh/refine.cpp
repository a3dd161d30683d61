#include "ops/mesh/refine.h"

#include "math/parallel.h"
#include "ops/mesh/measure.h"
#include "ops/mesh/normals.h"
#include "ops/mesh/select.h"
#include "ops/points/neighbour_grid.h"
#include "text/suggest.h"

namespace kiln {
namespace {

/// Where Loop's rules put the old vertices and the middle of each corner's edge.
class LoopRules {
public:
    explicit LoopRules(const Mesh& mesh)
        : mesh_(&mesh),
          positions_(mesh.vertices.positions()),
          place_(firstEqualVertices(mesh.vertices, {"position"})),
          rings_(mesh.vertices.size),
          middles_(mesh.indices.size()) {
        for (std::size_t corner = 0; corner < middles_.size(); ++corner) {
            middles_[corner] = (at(corner, 0) + at(corner, 1)) / 2.0F;
        }
        for (const Edge& edge : edgesOf(mesh)) {
            const bool isBorder = edge.triangles != 2;
            rings_[edge.from].add(positions_[edge.to], isBorder);
            rings_[edge.to].add(positions_[edge.from], isBorder);
            if (!isBorder) {
                middles_[edge.corner] = middles_[edge.lastCorner] =
                    middles_[edge.corner] * 0.75F + (at(edge.corner, 2) + at(edge.lastCorner, 2)) * 0.125F;
            }
        }
    }

    vec3 middleOf(std::size_t corner) const { return middles_[corner]; }

    vec3 moved(std::size_t vertex) const {
        const Ring& ring = rings_[place_[vertex]];
        if (ring.borders > 0 || ring.count == 0) {
            return ring.borders == 2 ? positions_[vertex] * 0.75F + ring.borderSum * 0.125F : positions_[vertex];
        }
        const float weight = ring.count == 3 ? 3.0F / 16 : 3 / (8 * ring.count);
        return positions_[vertex] * (1 - ring.count * weight) + ring.sum * weight;
    }

private:
    struct Ring {
        vec3 sum{0};
        vec3 borderSum{0};
        float count = 0;
        int borders = 0;

        void add(vec3 neighbour, bool isBorder) {
            sum += neighbour;
            count += 1;
            borderSum += isBorder ? neighbour : vec3(0);
            borders += isBorder ? 1 : 0;
        }
    };

    vec3 at(std::size_t corner, std::size_t steps) const {
        return positions_[mesh_->indices[corner - corner % 3 + (corner + steps) % 3]];
    }

    const Mesh* mesh_;
    VectorView<3, const float> positions_;
    Indices place_;
    std::vector<Ring> rings_;
    std::vector<vec3> middles_;
};

Mesh subdivideOnce(const Mesh& mesh, bool smooth) {
    const std::size_t corners = mesh.indices.size();
    std::vector<std::uint32_t> lows(corners);
    std::vector<std::uint32_t> highs(corners);
    for (std::size_t corner = 0; corner < corners; ++corner) {
        std::tie(lows[corner], highs[corner]) =
            std::minmax(mesh.indices[corner], mesh.indices[corner - corner % 3 + (corner + 1) % 3]);
    }
    const Indices twins = firstEqualRows(std::array<const std::uint32_t*, 2>{lows.data(), highs.data()}, corners);
    std::vector<Blend> blends;
    blends.reserve(mesh.vertices.size + corners / 2);
    for (std::uint32_t vertex = 0; vertex < mesh.vertices.size; ++vertex) {
        blends.push_back({{vertex, vertex, vertex}});
    }
    std::vector<std::uint32_t> middles(corners);
    for (std::size_t corner = 0; corner < corners; ++corner) {
        middles[corner] = twins[corner] == corner ? static_cast<std::uint32_t>(blends.size()) : middles[twins[corner]];
        if (twins[corner] == corner) {
            blends.push_back({{lows[corner], highs[corner], lows[corner]}, 0.5F});
        }
    }
    std::vector<std::uint32_t> parents(mesh.triangleCount() * 4);
    std::ranges::generate(parents,
                          [child = std::size_t{0}]() mutable { return static_cast<std::uint32_t>(child++ / 4); });
    Mesh finer = withTriangles(mesh, parents);
    finer.vertices = blend(mesh.vertices, blends);
    parallelFor(mesh.triangleCount(), [&, out = finer.indices.edit()](std::size_t triangle) {
        const std::uint32_t* old = &mesh.indices[triangle * 3];
        const std::uint32_t* middle = &middles[triangle * 3];
        std::ranges::copy(std::array{old[0], middle[0], middle[2], middle[0], middle[1], middle[2], middle[0], old[1],
                                     middle[1], middle[2], middle[1], old[2]},
                          out + triangle * 12);
    });
    if (smooth) {
        const LoopRules rules(mesh);
        const auto positions = finer.vertices.create<3>("position");
        parallelFor(mesh.vertices.size, [&](std::size_t vertex) { positions.set(vertex, rules.moved(vertex)); });
        for (std::size_t corner = 0; corner < corners; ++corner) {
            positions.set(middles[corner], rules.middleOf(corner));
        }
    }
    return finer;
}

/// Smooth everywhere, also across seams.
Mesh shadedSmooth(Mesh mesh) {
    Attributes before = mesh.vertices;
    before.columns.erase("normal");
    before.columns["normal"] = before.get("normal");
    refreshNormals(mesh, before);
    return mesh;
}

}  // namespace

Mesh subdivide(Mesh mesh, int levels, bool smooth) {
    const double growth = std::ldexp(1.0, 2 * levels);
    expectMemory(growth *
                 (static_cast<double>(mesh.triangleCount()) * 40 + static_cast<double>(mesh.vertices.bytes()) / 4));
    for (int level = 0; level < levels; ++level) {
        mesh = subdivideOnce(mesh, smooth);
    }
    return smooth && levels > 0 ? shadedSmooth(std::move(mesh)) : mesh;
}

Mesh weld(const Mesh& mesh, float distance, bool keepSeams) {
    Mesh welded = mesh;
    if (distance > 0) {
        NeighbourGrid grid(distance, mesh.vertices.size);
        const auto positions = edit<3>(welded.vertices.columns.at("position"));
        for (std::size_t vertex = 0; vertex < mesh.vertices.size; ++vertex) {
            positions.set(vertex, grid.addUnlessNear(positions[vertex]).value_or(positions[vertex]));
        }
    }
    const Indices twins = firstEqualVertices(
        welded.vertices, keepSeams ? graphs::namesIn(mesh.vertices.columns) : std::vector<std::string>{"position"});
    std::ranges::transform(mesh.indices, welded.indices.edit(), [&](std::uint32_t vertex) { return twins[vertex]; });
    welded = withoutCollapsedTriangles(welded);
    return keepSeams ? welded : shadedSmooth(std::move(welded));
}

}  // namespace kiln
