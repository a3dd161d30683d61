#pragma once

#include "cache/records.h"
#include "eval/plan.h"

namespace kiln {

Transcripts transcriptsOf(const Plan& plan);

/// Why a node had to run for a product that the cache did not have, judged against the asset's last cook.
std::string whyCooked(const PlanNode& node, const Product& product, const std::optional<Transcripts>& last);

}  // namespace kiln
