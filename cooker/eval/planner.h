// Makes a plan: first the nodes, through the expander, and then the products that are baked from them.
#pragma once

#include "eval/plan.h"
#include "eval/sources.h"

namespace kiln {

/// Cooks nothing. Throws InputError with all that is wrong with the parameters, or with the graph given those.
std::unique_ptr<const Plan> makePlan(Sources& sources, const graphs::GraphPtr& graph, const graphs::Literals& params);

}  // namespace kiln
