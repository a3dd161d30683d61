// Decides when each variant of a batch starts.
#pragma once

#include "eval/batch.h"
#include "eval/variant.h"

namespace kiln {

/// Returns once every variant is published or has failed.
void runVariants(Batch& batch, const std::deque<Variant>& variants);

}  // namespace kiln
