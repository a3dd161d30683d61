#pragma once

#include "ops/gas/gas_grid.h"

namespace kiln {

/// Carries quantities along a flow by MacCormack's method: a step back along it, corrected by half of what a step
/// forward again fails to restore, and kept within the values that it came from.
class Advection {
public:
    explicit Advection(const GasGrid& grid)
        : grid_(grid), rough_(grid.array()), low_(grid.array()), high_(grid.array()) {}

    /// `axis` is that of the faces on which the quantity stands, or 3 for cells. `reach` turns a velocity into cells.
    void carry(const GasArray& quantity, std::size_t axis, const Faces& velocity, float reach, GasArray& result);

private:
    GasGrid grid_;
    GasArray rough_;
    GasArray low_;
    GasArray high_;
    std::size_t lastAxis_ = 3;
};

}  // namespace kiln
