// Prints what a frame holds as CSV, for `kiln inspect --csv`.
#pragma once

#include "kiln/runtime.h"

namespace kiln::cli {

/// Prints a header and then each row. A vector takes a column for each component, as in `position.x`.
void printTableAsCsv(const runtime::Table& table);

/// Prints the cells of a volume's bricks, or the voxels that are not empty, each with the position of its centre.
void printCellsAsCsv(const runtime::Output& output, const runtime::Frame& frame);

}  // namespace kiln::cli
