#include "eval/plan.h"

namespace kiln {

std::vector<const PlanNode*> nodesLeadingTo(std::vector<const PlanNode*> last,
                                            const std::function<bool(const PlanNode&)>& counts) {
    std::map<std::size_t, const PlanNode*> found;
    for (std::vector pending = std::move(last); !pending.empty();) {
        const PlanNode* node = pending.back();
        pending.pop_back();
        if ((!counts || counts(*node)) && found.emplace(node->index, node).second) {
            pending.insert(pending.end(), node->upstream.begin(), node->upstream.end());
        }
    }
    std::vector<const PlanNode*> ordered;
    std::ranges::transform(found, std::back_inserter(ordered), [](const auto& entry) { return entry.second; });
    return ordered;
}

}  // namespace kiln
