#include "ops/reduce/reduce.h"

#include <algorithm>
#include <numeric>

#include "math/parallel.h"
#include "ops/geo/merge.h"
#include "ops/mesh/disjoint_sets.h"
#include "ops/mesh/measure.h"
#include "ops/mesh/select.h"
#include "ops/reduce/collapser.h"
#include "ops/reduce/deviation.h"
#include "ops/reduce/loose_parts.h"
#include "ops/reduce/visibility.h"

namespace kiln {
namespace {

constexpr std::size_t fewestTrianglesLeft = 4;

/// For each point, how many edges away the nearest of those with the greatest residuals is. The count ends at `far`.
std::vector<std::uint8_t> ringsAroundWorstPoints(const Collapser& collapser, std::uint8_t far) {
    const CollapseMesh& mesh = collapser.mesh();
    const std::vector<float> residuals = collapser.residualsOfPoints();
    constexpr std::size_t suspectCount = 100;
    const Indices withErrors = rowsWhere(residuals.size(), [&](std::uint32_t point) { return residuals[point] > 0; });
    std::vector<std::uint32_t> ring(std::min(suspectCount, withErrors.size()));
    const auto badness = [&](std::uint32_t point) { return std::pair(residuals[point], point); };
    std::ranges::partial_sort_copy(withErrors, ring, std::greater(), badness, badness);

    std::vector<std::uint8_t> rings(mesh.pointCount(), far);
    Fan fan;
    for (std::uint8_t number = 0; number < far; ++number) {
        std::vector<std::uint32_t> next;
        for (const std::uint32_t point : ring) {
            if (rings[point] == far) {
                rings[point] = number;
                mesh.findFan(point, fan);
                for (const FanTriangle& triangle : fan) {
                    next.insert(next.end(), {triangle.next, triangle.previous});
                }
            }
        }
        ring = std::move(next);
    }
    return rings;
}

/// A model of few parts hides little of itself, so only a part that cannot be seen at all stays hidden.
void showPartsWholly(std::span<const LoosePart> parts, std::vector<float>& visibility) {
    for (const LoosePart& part : parts) {
        if (std::ranges::any_of(part.triangles, [&](std::uint32_t triangle) { return visibility[triangle] > 0; })) {
            for (const std::uint32_t triangle : part.triangles) {
                visibility[triangle] = 1;
            }
        }
    }
}

/// Takes one mesh through ever fewer triangles.
class MeshReducer {
public:
    MeshReducer(const Mesh& mesh, const ReductionRules& rules, std::function<void()> poll)
        : mesh_(mesh), poll_(std::move(poll)) {
        parts_ = loosePartsOf(mesh, rules);
        cards_ = takeCards(mesh, rules, parts_);

        // Rays take long on a large mesh.
        constexpr std::size_t mostTrianglesForRays = 400'000;
        if (parts_.size() > 1 && mesh.triangleCount() <= mostTrianglesForRays) {
            // Painting may split vertices, which the locks would no longer fit.
            constexpr std::size_t leastPartsOfAssembly = 8;
            const bool isAssembly = parts_.size() >= leastPartsOfAssembly;
            if (isAssembly && rules.lockedVertices.empty()) {
                mesh_ = withCoversPaintedThrough(mesh, parts_);
            }
            visibility_ = visibilityOfTriangles(mesh_, rules, parts_);
            if (!isAssembly) {
                showPartsWholly(parts_, visibility_);
            }
            if (std::ranges::max(visibility_) == 0 || std::ranges::min(visibility_) == 1) {
                visibility_.clear();
            }
        }
        dispensable_ = dispensablePartsOf(mesh_, parts_, visibility_);

        collapser_.emplace(mesh_, rules, visibility_);
        const std::size_t withCards = collapser_->triangleCount();
        for (const LoosePart& card : cards_) {
            collapser_->removeTriangles(card.triangles);
        }
        cardTriangles_ = withCards - collapser_->triangleCount();
    }

    MeshReducer(const MeshReducer&) = delete;
    MeshReducer& operator=(const MeshReducer&) = delete;
    ~MeshReducer() = default;

    /// Shares must come in falling order.
    ReducedMesh reduceToShare(double share, bool isMeasured = true) {
        const auto total = static_cast<double>(mesh_.triangleCount());
        auto goal = static_cast<std::size_t>(std::round(share * total));

        // A solid with fewer triangles than a box is no longer like anything.
        constexpr std::size_t trianglesOfBox = 12;
        if (goal < trianglesOfBox && countOpenEdges(mesh_) == 0) {
            goal = trianglesOfBox;
        }
        const auto forCards = static_cast<std::size_t>(share * static_cast<double>(cardTriangles_));
        collapseTo(std::max(goal - std::min(forCards, goal), fewestTrianglesLeft));

        ReducedMesh reduction{.mesh = collapser().snapshot(), .lostShare = lostShare()};
        if (!cards_.empty()) {
            reduction.mesh = mergeMeshes(std::array{reduction.mesh, thinnedCards(mesh_, cards_, share)});
        }
        if (!isMeasured) {
            return reduction;
        }
        reduction.error = mesh_.triangleCount() > largestFullyMeasured && dispensedCount_ == 0 && cards_.empty()
                              ? errorAtWorstPoints(reduction.mesh)
                              : errorEverywhere(reduction.mesh);
        return reduction;
    }

private:
    static constexpr std::size_t largestFullyMeasured = 200'000;

    Collapser& collapser() { return collapser_.value(); }

    void collapseTo(std::size_t goal) {
        const double unitsPerMetre = 1 / collapser().mesh().metresPerUnit;
        while (collapser().triangleCount() > goal) {
            if (poll_) {
                poll_();
            }
            // Parts go in batches, each after all the collapses that cost less.
            constexpr std::size_t mostBatches = 64;
            const std::size_t batchEnd =
                std::min(dispensedCount_ + dispensable_.size() / mostBatches + 1, dispensable_.size());
            const bool hasParts = dispensedCount_ < batchEnd;
            const float limit =
                hasParts ? static_cast<float>(dispensable_[dispensedCount_].cost * unitsPerMetre * unitsPerMetre)
                         : std::numeric_limits<float>::max();
            if (collapser().runPass(collapser().triangleCount() - goal, limit)) {
                continue;
            }
            if (!hasParts) {
                return;
            }
            for (; dispensedCount_ < batchEnd && collapser().triangleCount() > goal; ++dispensedCount_) {
                collapser().removeTriangles(dispensable_[dispensedCount_].part->triangles);
            }
        }
    }

    float lostShare() const {
        double lost = 0;
        for (const DispensablePart& part : std::span(dispensable_).first(dispensedCount_)) {
            lost += part.seenArea;
        }
        double area = 0;
        for (const std::vector<LoosePart>* list : {&parts_, &cards_}) {
            for (const LoosePart& part : *list) {
                area += part.area;
            }
        }
        return area > 0 ? static_cast<float>(lost / area) : 0;
    }

    float errorEverywhere(const Mesh& reduced) {
        if (!index_) {
            index_.emplace(mesh_);
        }
        const auto isSeen = [this](std::uint32_t triangle) { return visibility_.empty() || visibility_[triangle] > 0; };
        const float outward =
            furthestDistance(mesh_, rowsWhere(mesh_.triangleCount(), isSeen).span(), SpatialIndex(reduced), 0);

        // The reduced mesh has the triangles that are left in their order, and then the cards.
        const Indices sources = rowsWhere(
            mesh_.triangleCount(), [this](std::uint32_t triangle) { return collapser().mesh().isAlive(triangle); });
        const auto staysSeen = [&](std::uint32_t triangle) {
            return triangle >= sources.size() || isSeen(sources[triangle]);
        };
        return furthestDistance(reduced, rowsWhere(reduced.triangleCount(), staysSeen).span(), *index_, outward);
    }

    /// Measures only around the points with the greatest errors, which is where the greatest distance nearly always is.
    float errorAtWorstPoints(const Mesh& reduced) {
        constexpr std::uint8_t far = 3;
        const CollapseMesh& mesh = collapser().mesh();
        std::vector<std::uint8_t> rings = ringsAroundWorstPoints(collapser(), far);
        const std::span<const std::uint32_t> firstPoints = collapser().firstPoints();
        // A point that has gone is in the ring of the point that it has become.
        std::vector<std::uint32_t> heirs = mesh.heirs;
        for (std::uint32_t point = 0; point < rings.size(); ++point) {
            rings[point] = rings[rootOfSet(heirs, point)];
        }

        // For both meshes, the triangles to measure from, and those around them to measure to.
        std::array<std::vector<std::uint32_t>, 2> inner;
        std::array<std::vector<std::uint32_t>, 2> around;
        const auto sort = [&](std::size_t which, std::uint32_t triangle, const std::uint32_t* points) {
            const std::uint8_t ring = std::min({rings[points[0]], rings[points[1]], rings[points[2]]});
            if (ring == 0) {
                inner[which].push_back(triangle);
            }
            if (ring < far) {
                around[which].push_back(triangle);
            }
        };
        std::uint32_t aliveCount = 0;
        for (std::uint32_t triangle = 0; triangle < mesh_.triangleCount(); ++triangle) {
            if (firstPoints[std::size_t{triangle} * 3] != noIndex) {
                sort(0, triangle, &firstPoints[std::size_t{triangle} * 3]);
            }
            if (mesh.isAlive(triangle)) {
                sort(1, aliveCount, &mesh.pointOfCorner[std::size_t{triangle} * 3]);
                ++aliveCount;
            }
        }
        if (inner[1].empty()) {
            return 0;
        }
        float outward = 0;
        float inward = 0;
        parallelBoth(
            [&] { outward = furthestDistance(mesh_, inner[0], SpatialIndex(withTriangles(reduced, around[1])), 0); },
            [&] { inward = furthestDistance(reduced, inner[1], SpatialIndex(withTriangles(mesh_, around[0])), 0); });
        return std::max(outward, inward);
    }

    Mesh mesh_;
    std::function<void()> poll_;
    std::vector<LoosePart> parts_;
    std::vector<LoosePart> cards_;
    std::size_t cardTriangles_ = 0;
    std::vector<float> visibility_;
    std::vector<DispensablePart> dispensable_;
    std::size_t dispensedCount_ = 0;
    std::optional<Collapser> collapser_;
    std::optional<SpatialIndex> index_;
};

/// Goes down in steps and measures each. A goal gets the smallest step within its error.
void reduceToErrors(const Mesh& mesh, const ReductionRules& rules, std::span<const ReductionGoal> goals,
                    const std::function<void()>& poll, std::vector<ReducedMesh>& results) {
    float largest = 0;
    for (const ReductionGoal& goal : goals) {
        largest = std::max(largest, goal.error.value_or(0));
    }

    MeshReducer reducer(mesh, rules, poll);
    constexpr int mostMisses = 3;
    int misses = 0;
    double share = 1;
    float lastError = 0;
    while (misses < mostMisses && share * static_cast<double>(mesh.triangleCount()) > fewestTrianglesLeft) {
        // Errors grow about as the triangles shrink in number, so steps are long only while no goal is near.
        const auto isNear = [&](const ReductionGoal& goal) {
            return goal.error && *goal.error >= lastError && *goal.error < 4 * lastError;
        };
        share *= share == 1 || misses > 0 || std::ranges::any_of(goals, isNear) ? 0.88 : 0.6;
        const ReducedMesh step = reducer.reduceToShare(share);
        lastError = step.error;
        misses += step.error > largest ? 1 : 0;

        // Rounding alone must not keep a flat surface from being reduced without error.
        const float rounding = 1e-6F * glm::length(boundsOf(step.mesh.vertices.at("position")).size());
        for (std::size_t index = 0; index < goals.size(); ++index) {
            if (goals[index].error && step.error <= std::max(goals[index].error.value_or(0), rounding)) {
                results[index] = step;
                misses = goals[index].error == largest ? 0 : misses;
            }
        }
    }
}

Mesh withPositionsScaled(Mesh mesh, float factor) {
    const auto positions = edit<3>(mesh.vertices.writable("position"));
    parallelFor(mesh.vertices.size, [=](std::size_t row) { positions.set(row, positions[row] * factor); });
    return mesh;
}

std::vector<ReducedMesh> reduceToGoals(const Mesh& mesh, const ReductionRules& rules,
                                       std::span<const ReductionGoal> goals, const std::function<void()>& poll) {
    std::vector<ReducedMesh> results(goals.size(), {.mesh = mesh});
    constexpr double bytesPerTriangle = 250;
    expectMemory(static_cast<double>(mesh.triangleCount()) * bytesPerTriangle);

    std::vector<std::size_t> byShare;
    for (std::size_t index = 0; index < goals.size(); ++index) {
        if (goals[index].share.value_or(1) < 1) {
            byShare.push_back(index);
        }
    }
    std::ranges::stable_sort(byShare, std::greater(), [&](std::size_t index) { return goals[index].share; });
    if (!byShare.empty()) {
        MeshReducer reducer(mesh, rules, poll);
        for (const std::size_t index : byShare) {
            results[index] = reducer.reduceToShare(goals[index].share.value_or(1), goals[index].isMeasured);
        }
    }

    if (std::ranges::any_of(goals, [](const ReductionGoal& goal) { return goal.error.has_value(); })) {
        reduceToErrors(mesh, rules, goals, poll, results);
    }
    return results;
}

}  // namespace

std::vector<ReducedMesh> reduceMesh(const Mesh& mesh, const ReductionRules& rules, std::span<const ReductionGoal> goals,
                                    const std::function<void()>& poll) {
    if (mesh.triangleCount() <= fewestTrianglesLeft) {
        return {goals.size(), {.mesh = mesh}};
    }
    expectFinite(mesh.vertices.at("position"), "position");
    const Box bounds = boundsOf(mesh.vertices.at("position"));
    const vec3 reach = glm::max(-bounds.min, bounds.max);
    const float farthest = std::max({reach.x, reach.y, reach.z});
    constexpr float farthestSafe = 1e8F;
    if (farthest < farthestSafe) {
        return reduceToGoals(mesh, rules, goals, poll);
    }

    // The squares of areas would overflow. Scaling by a power of two loses nothing.
    const float unit = std::ldexp(1.0F, std::ilogb(farthest) - 4);
    std::vector<ReductionGoal> scaledGoals(goals.begin(), goals.end());
    for (ReductionGoal& goal : scaledGoals) {
        if (goal.error) {
            *goal.error /= unit;
        }
    }
    std::vector<ReducedMesh> results = reduceToGoals(withPositionsScaled(mesh, 1 / unit), rules, scaledGoals, poll);
    for (ReducedMesh& result : results) {
        result.mesh = withPositionsScaled(std::move(result.mesh), unit);
        result.error *= unit;
    }
    return results;
}

}  // namespace kiln
