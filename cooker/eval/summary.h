// The bookkeeping after a batch has run: what each variant cooked and reused, and why.
#pragma once

#include <deque>

#include "eval/variant.h"

namespace kiln {

/// Fills in each result's cooked and reused nodes, its reasons and its missing materials.
void summariseVariants(const Batch& batch, const std::deque<Variant>& variants);

/// Stores the transcripts of each asset's last cooked variant, against which `--explain` judges the next cook.
void recordLastCooks(const std::deque<Variant>& variants);

}  // namespace kiln
