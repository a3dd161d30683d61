// Finds the positions that lie in each of many boxes.
#pragma once

#include "values/attributes.h"

namespace kiln {

/// Returns, for each box, the rows of the positions that it holds, in order. Boxes that miss all the positions cost
/// nothing, and the others are found by table, so the cost hardly grows with their number.
std::vector<std::vector<std::uint32_t>> rowsInBoxes(const Column& positions, std::span<const Box> boxes);

}  // namespace kiln
