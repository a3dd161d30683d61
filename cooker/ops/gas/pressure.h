// Solves for the pressure that keeps a gas incompressible.
#pragma once

#include "ops/gas/gas_grid.h"

namespace kiln {

/// Takes the divergence out of a flow, by conjugate gradients with a multigrid cycle as the preconditioner.
/// Beyond the grid the pressure is 0, so air comes and goes through any open face there.
class PressureSolver {
public:
    /// `open` is 1 for a face that air may cross, and else 0.
    PressureSolver(const GasGrid& grid, const Faces& open);

    /// Leaves at most a thousandth of the divergence, both at its largest and in the mean square. Closed faces must
    /// have no velocity.
    void project(Faces& velocity);

private:
    /// The pressure equation on one grid of the multigrid hierarchy.
    struct Level {
        GasGrid grid;
        float openWeight = 1;         ///< That of a face far from any obstacle.
        std::vector<bool> isRowOpen;  ///< Whether all the faces of a row have that weight.
        Faces weights;                ///< How well each face conducts.
        GasArray inverseDiagonal;
        GasArray solution;
        GasArray rightSide;
        GasArray scratch;
    };

    void addLevel(const GasGrid& grid, Faces weights);

    /// Calls `body(matrix, index)` for each cell, under the rules of `GasGrid::forEach`.
    template <class Body>
    static void forEachCell(const Level& level, const Body& body);
    static void sweepFromZero(Level& level, float weight);
    static void sweep(Level& level, float weight);
    static void restrictResidual(Level& fine, Level& coarse);
    static void addCoarseCorrection(const Level& coarse, Level& fine);
    void runVCycle(std::size_t depth);

    void solve(double squaredGoal, double largestGoal);
    void updateSearchDirection(float carriedShare);
    double applyMatrixToSearch();
    void stepAlongSearch(float stepLength);
    void subtractPressureGradient(Faces& velocity) const;

    std::vector<Level> levels_;  ///< Finest first. The first level's right side is the residual of the whole solve.
    GasArray pressure_;          ///< It is kept between steps, as the first guess of the next.
    GasArray search_;            ///< The search direction of the conjugate gradients.
};

}  // namespace kiln
