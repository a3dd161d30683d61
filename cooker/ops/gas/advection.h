// Moves the quantities of a gas along its flow.
#pragma once

#include "ops/gas/gas_grid.h"

namespace kiln {

/// Carries quantities by MacCormack's method: a step back along the flow, corrected by half of what a step forward
/// again fails to restore, and kept within the values that it came from.
class Advection {
public:
    explicit Advection(const GasGrid& grid)
        : grid_(grid), estimate_(grid.array()), low_(grid.array()), high_(grid.array()) {}

    /// The quantity is stored on the faces of `axis`, which may be `GasGrid::atCentres`. A velocity times `reach` is
    /// the number of cells that the flow covers in this step.
    /// The quantity must not reach beyond `range` in this step.
    void carry(const GasArray& quantity, std::size_t axis, const Faces& velocity, float reach, const CellRange& range,
               GasArray& result);

private:
    GasGrid grid_;
    GasArray estimate_;  ///< The result of the step back, before it is corrected.
    GasArray low_;
    GasArray high_;
};

}  // namespace kiln
