// Prints what a frame holds as CSV, for `kiln inspect --csv`.
#pragma once

#include "kiln/runtime/frame.h"

namespace kiln::cli {

/// Prints a header and then each row. A vector takes a column for each component, as in `position.x`.
void printTableAsCsv(const runtime::Table& table);

}  // namespace kiln::cli
