// What a generator does about parameters that were not baked.
#pragma once

#include "kiln/runtime/library.h"

namespace kiln::runtime {

/// The bake whose text parameters differ least, and then its numbers, each measured against the spread of its bakes.
Result<Asset> findNearest(const Library& library, const std::string& name, const Params& params);

/// The error with a list of what was baked.
Error withBakesListed(Error error, const Library& library, const std::string& name);

}  // namespace kiln::runtime
