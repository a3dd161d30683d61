#include "ops/mesh/unfold.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <vector>

#include "ops/mesh/triangles.h"

namespace kiln {
namespace {

/// Flips edges in rounds. A triangle's agreement is the dot product of its own normal and its vertices' mean normal.
class SliverUnfolder {
public:
    SliverUnfolder(std::span<std::uint32_t> indices, std::span<const vec3> positions, std::span<const vec3> normals)
        : indices_(indices), positions_(positions), normals_(normals) {}

    /// Returns whether it flipped any edge.
    bool runRound() {
        const std::vector<std::size_t> slivers = findSlivers();
        if (slivers.empty()) {
            return false;
        }
        collectFans(slivers);
        isStale_.assign(positions_.size(), false);

        bool flippedAny = false;
        for (const std::size_t sliver : slivers) {
            const std::optional<Flip> flip = bestFlipOf(sliver);
            if (flip) {
                replaceTriangle(sliver, flip->newSliver);
                replaceTriangle(flip->neighbour, flip->newNeighbour);
                flippedAny = true;
            }
        }
        return flippedAny;
    }

private:
    struct Vertices {
        std::uint32_t a;
        std::uint32_t b;
        std::uint32_t c;
    };

    struct Flip {
        std::size_t neighbour;  ///< The first corner of the triangle across the edge.
        Vertices newSliver;
        Vertices newNeighbour;
    };

    /// The vertices of a corner's triangle, starting with the corner's own.
    Vertices triangleFrom(std::size_t corner) const {
        return {indices_[corner], indices_[nextCorner(corner)], indices_[previousCorner(corner)]};
    }

    float agreementOf(const Vertices& triangle) const {
        const auto [a, b, c] = triangle;
        const TrianglePoints points{positions_[a], positions_[b], positions_[c]};
        const vec3 faceNormal = normalizeOr(points.areaNormal(), vec3(0));
        const vec3 meanNormal = normalizeOr(normals_[a] + normals_[b] + normals_[c], vec3(0));
        return glm::dot(faceNormal, meanNormal);
    }

    /// Returns the first corner of each sliver.
    std::vector<std::size_t> findSlivers() const {
        constexpr float leastSoundAgreement = 0.5F;
        std::vector<std::size_t> slivers;
        for (std::size_t corner = 0; corner < indices_.size(); corner += 3) {
            if (agreementOf(triangleFrom(corner)) < leastSoundAgreement) {
                slivers.push_back(corner);
            }
        }
        return slivers;
    }

    void collectFans(const std::vector<std::size_t>& slivers) {
        std::vector<bool> isOnSliver(positions_.size());
        for (const std::size_t sliver : slivers) {
            for (const std::uint32_t vertex : indices_.subspan(sliver, 3)) {
                isOnSliver[vertex] = true;
            }
        }

        fans_.clear();
        for (std::size_t corner = 0; corner < indices_.size(); ++corner) {
            const std::uint32_t vertex = indices_[corner];
            if (isOnSliver[vertex]) {
                fans_[vertex].push_back(corner);
            }
        }
    }

    /// The corner at `from` whose edge leads to `to`.
    std::optional<std::size_t> findEdge(std::uint32_t from, std::uint32_t to) const {
        for (const std::size_t corner : fans_.at(from)) {
            if (triangleFrom(corner).b == to) {
                return corner;
            }
        }
        return std::nullopt;
    }

    bool areJoined(std::uint32_t vertex, std::uint32_t other) const {
        for (const std::size_t corner : fans_.at(vertex)) {
            const Vertices triangle = triangleFrom(corner);
            if (triangle.b == other || triangle.c == other) {
                return true;
            }
        }
        return false;
    }

    /// The flip whose worse new triangle agrees best, if that is a clear gain on the sliver.
    std::optional<Flip> bestFlipOf(std::size_t sliver) const {
        const Vertices vertices = triangleFrom(sliver);
        if (isStale_[vertices.a] || isStale_[vertices.b] || isStale_[vertices.c]) {
            return std::nullopt;
        }

        constexpr float leastGain = 0.1F;
        float bestAgreement = agreementOf(vertices) + leastGain;
        std::optional<Flip> best;
        for (std::size_t corner = sliver; corner < sliver + 3; ++corner) {
            const auto [from, to, apex] = triangleFrom(corner);
            const std::optional<std::size_t> oppositeEdge = findEdge(to, from);
            if (!oppositeEdge) {
                continue;
            }

            // The flip replaces the edge between `from` and `to` with one between the two triangles' apexes.
            const std::uint32_t farApex = triangleFrom(*oppositeEdge).c;
            const Flip flip{
                .neighbour = leadingCorner(*oppositeEdge),
                .newSliver = {apex, from, farApex},
                .newNeighbour = {farApex, to, apex},
            };
            const float agreement = std::min(agreementOf(flip.newSliver), agreementOf(flip.newNeighbour));
            if (agreement > bestAgreement && !isStale_[farApex] && !areJoined(apex, farApex)) {
                bestAgreement = agreement;
                best = flip;
            }
        }
        return best;
    }

    void replaceTriangle(std::size_t firstCorner, const Vertices& triangle) {
        indices_[firstCorner] = triangle.a;
        indices_[firstCorner + 1] = triangle.b;
        indices_[firstCorner + 2] = triangle.c;
        isStale_[triangle.a] = true;
        isStale_[triangle.b] = true;
        isStale_[triangle.c] = true;
    }

    std::span<std::uint32_t> indices_;
    std::span<const vec3> positions_;
    std::span<const vec3> normals_;
    std::map<std::uint32_t, std::vector<std::size_t>> fans_;  ///< The corners at each vertex of a sliver.
    std::vector<bool> isStale_;  ///< Whether a flip in this round has changed a vertex's fan.
};

}  // namespace

void unfoldSlivers(std::span<std::uint32_t> indices, std::span<const vec3> positions, std::span<const vec3> normals) {
    constexpr int mostRounds = 4;
    SliverUnfolder unfolder(indices, positions, normals);
    for (int round = 0; round < mostRounds; ++round) {
        const bool flippedAny = unfolder.runRound();
        if (!flippedAny) {
            break;
        }
    }
}

}  // namespace kiln
