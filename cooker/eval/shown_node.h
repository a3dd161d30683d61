// Finds the node that `inspect --node` and `preview --node` name.
#pragma once

#include "eval/plan.h"

namespace kiln {

struct ShownNode {
    std::string name;         ///< Empty if the graph's outputs are wanted.
    std::uint32_t frame = 0;  ///< No format holds a sequence of images, so only this frame of one is stored.
};

bool makesImage(const PlanNode& node);

/// The name may start with `@`. Throws InputError, with the nearest names, if no node has it.
const PlanNode& findShownNode(const std::map<std::string, const PlanNode*>& namedNodes, const std::string& name);

}  // namespace kiln
