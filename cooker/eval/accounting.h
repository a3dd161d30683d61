// Says in each result what a batch did for it.
#pragma once

#include "eval/batch.h"
#include "eval/variant.h"

namespace kiln {

/// Lists each variant's cooked and reused nodes and its missing materials, and records transcripts for `--explain`.
/// All jobs must be done.
void accountFor(const Batch& batch, const std::deque<Variant>& variants);

/// For a dry run: lists the nodes that the variant's misses would run.
void listNodesToCook(const Variant& variant);

}  // namespace kiln
