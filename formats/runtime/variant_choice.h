// What a generator does about parameters that were not baked.
#pragma once

#include "kiln/runtime/library.h"

namespace kiln::runtime {

/// Finds the bake that differs in the fewest text parameters. Among those, the nearest numbers win, with each
/// difference measured against the range that the number has over all bakes.
Result<Asset> findNearest(const Library& library, const std::string& name, const Params& params);

/// Appends a list of what was baked to the error's message.
Error withBakesListed(Error error, const Library& library, const std::string& name);

}  // namespace kiln::runtime
