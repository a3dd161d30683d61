#pragma once

#include "eval/plan.h"
#include "eval/sources.h"

namespace kiln {

/// Throws InputError with all that is wrong with the parameters, or with the graph under them. Nothing is cooked.
std::unique_ptr<const Plan> makePlan(Sources& sources, const graphs::GraphPtr& graph, const graphs::Literals& params);

}  // namespace kiln
