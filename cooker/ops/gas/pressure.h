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
    struct Level {
        GasGrid grid;
        Faces weights;
        GasArray inverseDiagonal;
        GasArray solution;
        GasArray right;
        GasArray spare;
    };

    void addLevel(const GasGrid& grid, Faces weights);
    static void relax(Level& level, float weight);
    void cycle(std::size_t depth);

    std::vector<Level> levels_;
    GasArray pressure_;  ///< Of the last step, which is a good first guess.
    GasArray search_;
};

}  // namespace kiln
