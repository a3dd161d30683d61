#include "ops/mesh/normals.h"

#include <numeric>

#include "math/portable.h"
#include "ops/mesh/accumulate.h"
#include "ops/mesh/select.h"

namespace kiln {
namespace {

struct NormalSum {
    vec3 area{0};
    std::uint32_t gap = 0;  ///< Next minus previous neighbours, which cancel where triangles surround the vertex.
};

/// The corners at each position, as runs of one array.
struct Fans {
    std::vector<std::uint32_t> starts;
    std::vector<std::uint32_t> corners;
};

Fans fansOf(const Mesh& mesh, const Indices& place) {
    Fans fans{std::vector<std::uint32_t>(mesh.vertices.size + 2), std::vector<std::uint32_t>(mesh.indices.size())};
    for (const std::uint32_t vertex : mesh.indices) {
        ++fans.starts[place[vertex] + 2];
    }
    std::partial_sum(fans.starts.begin(), fans.starts.end(), fans.starts.begin());
    for (std::uint32_t corner = 0; corner < mesh.indices.size(); ++corner) {
        fans.corners[fans.starts[place[mesh.indices[corner]] + 1]++] = corner;
    }
    return fans;
}

/// Joins the corners at one position whose triangles share a smooth edge. Returns each corner's group.
class SmoothGroups {
public:
    const std::vector<std::uint32_t>& of(std::span<const std::uint32_t> fan,
                                         const std::function<std::uint32_t(std::uint32_t, std::uint32_t)>& neighbour,
                                         const std::function<bool(std::uint32_t, std::uint32_t)>& isSmooth) {
        groups_.resize(fan.size());
        std::iota(groups_.begin(), groups_.end(), 0U);
        edges_.clear();
        for (std::uint32_t at = 0; at < fan.size(); ++at) {
            edges_.emplace_back(neighbour(fan[at], 1), at);
            edges_.emplace_back(neighbour(fan[at], 2), at);
        }
        std::ranges::sort(edges_);
        for (std::size_t at = 1; at < edges_.size(); ++at) {
            const auto [end, member] = edges_[at];
            if (end == edges_[at - 1].first && isSmooth(fan[member], fan[edges_[at - 1].second])) {
                const auto [low, high] = std::minmax({root(member), root(edges_[at - 1].second)});
                groups_[high] = low;
            }
        }
        for (std::uint32_t& group : groups_) {
            group = groups_[group];
        }
        return groups_;
    }

private:
    std::uint32_t root(std::uint32_t member) {
        while (groups_[member] != member) {
            member = groups_[member] = groups_[groups_[member]];
        }
        return member;
    }

    std::vector<std::uint32_t> groups_;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> edges_;
};

}  // namespace

Indices firstEqualVertices(const Attributes& vertices, const std::vector<std::string>& names) {
    std::vector<const std::uint32_t*> keys;
    for (const std::string& name : names) {
        const Column& column = vertices.at(name);
        std::transform(column.components.begin(), column.components.begin() + column.width(), std::back_inserter(keys),
                       [](const Words& words) { return words.data(); });
    }
    return firstEqualRows(keys, vertices.size);
}

void refreshNormals(Mesh& mesh, const Attributes& before) {
    const auto positions = mesh.vertices.positions();
    Array<NormalSum> sums = accumulateAtVertices<NormalSum>(
        mesh,
        [positions](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
            return glm::cross(positions[b] - positions[a], positions[c] - positions[a]);
        },
        [](NormalSum& sum, vec3 area, std::uint32_t next, std::uint32_t previous) {
            sum.area += area;
            sum.gap += next - previous;
        });
    NormalSum* sum = sums.edit();

    // Only a vertex on the rim of its triangles can have a twin across a seam.
    const Column& oldNormals = before.at("normal");
    const Indices rim = rowsWhere(sums.size(), [&](std::uint32_t vertex) { return sum[vertex].gap != 0; });
    const Attributes identity{
        before.size, {{"was", before.at("position")}, {"normal", oldNormals}, {"is", mesh.vertices.at("position")}}};
    const Indices twin = firstEqualVertices(gather(identity, rim.span()), {"was", "normal", "is"});
    for (std::size_t at = 0; at < rim.size(); ++at) {
        sum[rim[twin[at]]].area += twin[at] != at ? sum[rim[at]].area : vec3(0);
    }
    for (std::size_t at = 0; at < rim.size(); ++at) {
        sum[rim[at]].area = sum[rim[twin[at]]].area;
    }
    parallelFor(sums.size(),
                [sum, old = view<3>(oldNormals), normals = mesh.vertices.create<3>("normal")](std::size_t vertex) {
                    normals.set(vertex, normalizeOr(sum[vertex].area, old[vertex]));
                });
}

Mesh withNormalsByAngle(const Mesh& mesh, float degrees) {
    const auto positions = mesh.vertices.positions();
    const Indices place = firstEqualVertices(mesh.vertices, {"position"});
    const auto vertexAfter = [&](std::uint32_t corner, std::uint32_t steps) {
        return mesh.indices[corner - corner % 3 + (corner + steps) % 3];
    };
    const auto edge = [&](std::uint32_t corner, std::uint32_t steps) {
        return positions[vertexAfter(corner, steps)] - positions[mesh.indices[corner]];
    };
    Array<vec3> faceNormals(mesh.triangleCount());
    parallelFor(faceNormals.size(), [&, out = faceNormals.edit()](std::size_t triangle) {
        const auto corner = static_cast<std::uint32_t>(triangle * 3);
        out[triangle] = normalizeOr(glm::cross(edge(corner, 1), edge(corner, 2)), vec3(0));
    });
    const float smoothest = sineCosineOfTurns(double{degrees} / 360).cosine - 1e-6F;
    const Fans fans = fansOf(mesh, place);
    Column corners = Column::make(Type::Vec3, mesh.indices.size());
    const auto cornerNormals = edit<3>(corners);
    parallelRanges(mesh.vertices.size, 4096, [&](std::size_t first, std::size_t last) {
        SmoothGroups smoothGroups;
        std::vector<vec3> sums;
        for (std::size_t vertex = first; vertex < last; ++vertex) {
            const std::span fan(fans.corners.data() + fans.starts[vertex],
                                fans.corners.data() + fans.starts[vertex + 1]);
            const auto& groups = smoothGroups.of(
                fan, [&](std::uint32_t corner, std::uint32_t steps) { return place[vertexAfter(corner, steps)]; },
                [&](std::uint32_t one, std::uint32_t other) {
                    return glm::dot(faceNormals[one / 3], faceNormals[other / 3]) >= smoothest;
                });
            sums.assign(fan.size(), vec3(0));
            for (std::size_t at = 0; at < fan.size(); ++at) {
                // Weighted by the corner's angle, so that it does not matter how a face was cut into triangles.
                const vec3 next = edge(fan[at], 1);
                const vec3 previous = edge(fan[at], 2);
                sums[groups[at]] += faceNormals[fan[at] / 3] *
                                    portableAtan2(glm::length(glm::cross(next, previous)), glm::dot(next, previous));
            }
            for (std::size_t at = 0; at < fan.size(); ++at) {
                cornerNormals.set(fan[at], normalizeOr(sums[groups[at]], {0, 1, 0}));
            }
        }
    });
    return splitByCorner(mesh, "normal", corners);
}

}  // namespace kiln
