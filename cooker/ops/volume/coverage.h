// Finding the cells of a grid that any kind of shape fills.
#pragma once

#include "values/value.h"

namespace kiln {

/// The cells of a grid that a shape fills. A cell may be listed more than once.
struct Coverage {
    std::vector<std::uint32_t> cells;
    /// Each cell has its centre as `position`, and a `depth` that runs from 0 at a point's rim to 1 at its middle. It
    /// also has the attributes of the point, the layers of the volume or the `slot` of the voxel that fills it.
    Attributes attributes;
};

struct CoverageOptions {
    bool solid = true;     ///< If not, or if it is open, a mesh fills only the cells that its triangles pass through.
    bool streaks = false;  ///< Whether a point also fills the cells along its `tail`.
};

/// A point fills at least the cell that it is in. A terrain fills all below it.
Coverage coverageOf(const Value& shape, const CellGrid& grid, const CoverageOptions& options = {});

/// A box around all that the shape would fill.
Box extentOf(const Value& shape, bool streaks);

}  // namespace kiln
