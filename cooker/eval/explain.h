// The reasons that `--explain` prints, found by comparing key transcripts with those of the asset's last cook.
#pragma once

#include "cache/records.h"
#include "eval/plan.h"

namespace kiln {

/// The transcripts of a plan's products, and of the nodes that lead to them.
Transcripts transcriptsOf(const Plan& plan);

/// Says why a node had to run for a product that the cache did not have.
std::string whyCooked(const PlanNode& node, const Product& product, const std::optional<Transcripts>& lastCook);

}  // namespace kiln
