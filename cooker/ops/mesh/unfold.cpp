#include "ops/mesh/unfold.h"

#include <algorithm>
#include <array>
#include <map>

namespace kiln {
namespace {

using Triangle = std::array<std::uint32_t, 3>;

class Unfolder {
public:
    Unfolder(std::span<std::uint32_t> indices, std::span<const vec3> positions, std::span<const vec3> normals)
        : indices_(indices), positions_(positions), normals_(normals) {}

    /// Returns whether it changed anything.
    bool round() {
        constexpr float folded = 0.5F;
        std::vector<std::size_t> slivers;
        std::vector<bool> nearSliver(positions_.size());
        for (std::size_t first = 0; first < indices_.size(); first += 3) {
            if (agreement(at(first, 0)) < folded) {
                slivers.push_back(first);
                std::ranges::for_each(at(first, 0), [&](std::uint32_t vertex) { nearSliver[vertex] = true; });
            }
        }
        fans_.clear();
        for (std::size_t corner = 0; corner < indices_.size() && !slivers.empty(); ++corner) {
            if (nearSliver[indices_[corner]]) {
                fans_[indices_[corner]].push_back(corner);
            }
        }
        changed_.assign(positions_.size(), false);
        return std::ranges::count_if(slivers, [this](std::size_t first) { return flipBestEdge(first); }) > 0;
    }

private:
    Triangle at(std::size_t first, std::size_t turn) const {
        return {indices_[first + turn], indices_[first + (turn + 1) % 3], indices_[first + (turn + 2) % 3]};
    }
    Triangle from(std::size_t corner) const { return at(corner - corner % 3, corner % 3); }

    float agreement(const Triangle& triangle) const {
        const auto [a, b, c] = triangle;
        return glm::dot(normalizeOr(glm::cross(positions_[b] - positions_[a], positions_[c] - positions_[a]), vec3(0)),
                        normalizeOr(normals_[a] + normals_[b] + normals_[c], vec3(0)));
    }

    bool flipBestEdge(std::size_t first) {
        const auto isStale = [&](std::uint32_t vertex) { return changed_[vertex]; };
        if (std::ranges::any_of(at(first, 0), isStale)) {
            return false;
        }
        float best = agreement(at(first, 0)) + 0.1F;
        std::size_t other = SIZE_MAX;
        std::array<Triangle, 2> flipped{};
        for (std::size_t turn = 0; turn < 3; ++turn) {
            const Triangle own = at(first, turn);
            const auto across =
                std::ranges::find_if(fans_.at(own[1]), [&](std::size_t corner) { return from(corner)[1] == own[0]; });
            if (across == fans_.at(own[1]).end()) {
                continue;
            }
            const std::uint32_t far = from(*across)[2];
            const auto reachesFar = [&](std::size_t corner) {
                return from(corner)[1] == far || from(corner)[2] == far;
            };
            const std::array<Triangle, 2> pair{{{own[2], own[0], far}, {far, own[1], own[2]}}};
            const float worst = std::min(agreement(pair[0]), agreement(pair[1]));
            if (worst > best && !isStale(far) && std::ranges::none_of(fans_.at(own[2]), reachesFar)) {
                best = worst;
                other = *across - *across % 3;
                flipped = pair;
            }
        }
        if (other == SIZE_MAX) {
            return false;
        }
        for (const auto& [place, triangle] : {std::pair(first, flipped[0]), std::pair(other, flipped[1])}) {
            std::ranges::copy(triangle, &indices_[place]);
            std::ranges::for_each(triangle, [&](std::uint32_t vertex) { changed_[vertex] = true; });
        }
        return true;
    }

    std::span<std::uint32_t> indices_;
    std::span<const vec3> positions_;
    std::span<const vec3> normals_;
    std::map<std::uint32_t, std::vector<std::size_t>> fans_;  ///< The corners at each vertex of a sliver.
    std::vector<bool> changed_;
};

}  // namespace

void unfoldSlivers(std::span<std::uint32_t> indices, std::span<const vec3> positions, std::span<const vec3> normals) {
    Unfolder unfolder(indices, positions, normals);
    for (int round = 0; round < 4 && unfolder.round(); ++round) {
    }
}

}  // namespace kiln
