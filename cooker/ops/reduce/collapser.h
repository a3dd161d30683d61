// Collapses a mesh's edges in passes, the cheapest first.
#pragma once

#include "ops/reduce/bounds_sides.h"
#include "ops/reduce/collapse_costs.h"
#include "ops/reduce/surface_fit.h"

namespace kiln {

class Collapser {
public:
    /// The arguments are those of `CollapseCosts`. The source and the visibility must outlive the collapser.
    Collapser(const Mesh& source, const ReductionRules& rules, std::span<const float> visibility);

    std::size_t triangleCount() const { return triangleCount_; }
    /// Removes up to about `excess` triangles, by collapses that cost at most `limit`. Returns false if there are none.
    bool runPass(std::size_t excess, float limit);
    /// The triangles must be all those of some connected parts. Those that are gone already are skipped.
    void removeTriangles(std::span<const std::uint32_t> triangles);

    const CollapseMesh& mesh() const { return mesh_; }
    /// For each corner, its point before any collapse.
    std::span<const std::uint32_t> firstPoints() const { return firstPoints_; }
    /// The triangles that are left, in their order.
    Mesh snapshot() const;
    /// The mean squared distance at each point that is left, and 0 for the others.
    std::vector<float> residualsOfPoints() const;

private:
    /// A point with more triangles stays until its neighbours have taken some away, since each try would take long.
    static constexpr std::size_t largestMovedFan = 64;
    static constexpr std::size_t largestTargetFan = 1024;

    /// The memory that one thread needs.
    struct Scratch {
        Fan fan;
        std::vector<WedgeMove> moves;
    };

    /// The best that a point can do.
    struct Choice {
        float cost = std::numeric_limits<float>::infinity();
        std::uint32_t target = noIndex;
        bool isForced = false;  ///< The point is stuck among tiny triangles, which may therefore turn over.
    };

    struct Candidate {
        float cost = 0;
        std::uint32_t point = 0;

        auto operator<=>(const Candidate&) const = default;
    };

    enum class State : std::uint8_t {
        Fresh,
        Stale,    ///< Its fan has changed since its choice was made.
        Grown,    ///< It has taken in a neighbour, so its cost is no longer known.
        Refused,  ///< Its cheapest collapse has been found to be invalid.
    };

    enum class Check : std::uint8_t { Nothing, Validity, ValidityIfForced };

    bool isLarge() const { return movable_.size() > 40'000; }
    void lockPoints(const ReductionRules& rules);
    bool mayMove(std::uint32_t point, std::uint32_t target) const {
        return sides_.covers(target, point) || sides_.mayJoin(target, point);
    }
    /// Whether the target can move onto the point's sides of the bounds without turning a triangle over.
    bool canJoinSides(std::uint32_t point, const Fan& fan, std::uint32_t target) const;
    void joinSides(std::uint32_t point, std::uint32_t target);
    /// Whether a point's choice still holds, as far as its cost goes.
    bool isReady(std::uint32_t point) const { return states_[point] <= State::Stale; }
    bool isValid(std::uint32_t point, const Fan& fan, const Choice& choice) const;
    Choice choose(std::uint32_t point, Scratch& scratch, Check check) const;
    /// Returns nothing unless the point is within one wedge, and so are its neighbours as far as its fan shows.
    std::optional<Choice> choosePlainly(std::uint32_t point, const Fan& fan) const;
    void retryStuckPoints();
    void refreshChoices();
    std::vector<Candidate> cheapestCandidates(std::size_t count, float limit) const;
    /// Returns how many triangles went. `scratch` must have the point's fan.
    std::size_t tryCollapse(std::uint32_t point, Scratch& scratch);
    void collapseInBlocks(std::vector<Candidate>& candidates);

    // These three are in fitted_positions.cpp.
    bool touchesFlatFace(std::uint32_t point, const Fan& fan) const;
    std::vector<PointShift> shiftsFromQuadrics() const;
    std::vector<vec3> fittedPositions(const std::optional<SurfaceFit>& fit) const;
    // This, `snapshot` and `residualsOfPoints` are in snapshot.cpp.
    void fitNormals(Attributes& vertices, std::span<const std::uint32_t> firstCorners) const;

    const Mesh* source_;
    std::span<const float> visibility_;
    bool isFlatShaded_;
    CollapseMesh mesh_;
    std::vector<std::uint32_t> firstPoints_;
    CollapseCosts costs_;
    std::size_t triangleCount_ = 0;
    double area_ = 0;
    float tinyArea_ = 0;
    BoundsSides sides_;
    std::vector<std::uint32_t> movable_;  ///< The points that are left and not locked.
    std::vector<Choice> choices_;
    std::vector<State> states_;
};

}  // namespace kiln
