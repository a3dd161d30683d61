#pragma once

#include "values/value.h"

namespace kiln {

/// The cells of a grid that a shape fills. A cell may stand more than once.
struct Coverage {
    std::vector<std::uint32_t> cells;
    /// For each, its centre as `position`, and `depth`, which runs from 0 at a point's rim to 1 at its middle. Then
    /// the attributes of the point, the layers of the volume or the `slot` of the voxel that fills it.
    Attributes attributes;
};

struct CoverageOptions {
    bool solid = true;  ///< Else, and for an open mesh, only the cells that triangles pass through.
    bool streaks = false;
};

/// A point fills at least the cell that it is in. A terrain fills all below it.
Coverage coverageOf(const Value& shape, const CellGrid& grid, const CoverageOptions& options = {});

/// A box around all that the shape would fill.
Box extentOf(const Value& shape, bool streaks);

}  // namespace kiln
