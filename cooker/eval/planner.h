// Makes a plan: first the nodes, through the expander, and then the products that are baked from them.
#pragma once

#include "eval/plan.h"
#include "eval/shown_node.h"
#include "eval/sources.h"

namespace kiln {

/// Cooks nothing. Throws InputError with all that is wrong with the parameters, or with the graph given those.
/// With `shownNode`, the plan's one output is that node's value in place of the graph's outputs.
std::unique_ptr<const Plan> makePlan(Sources& sources, const graphs::GraphPtr& graph, const graphs::Literals& params,
                                     const ShownNode& shownNode = {});

}  // namespace kiln
