// Writes what `kiln inspect` found in an output, as JSON or as text.
#pragma once

#include "json_output.h"

namespace kiln::cli {

/// The output's origin, bounds and materials, and the sizes and attributes of what its frame holds. For an output that
/// has no frames, the object is empty.
Json outputFactsToJson(const InspectedOutput& inspected);
std::string describeInspectedOutput(const InspectedOutput& inspected);

}  // namespace kiln::cli
