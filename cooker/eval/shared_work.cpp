#include "eval/shared_work.h"

#include "eval/planner.h"

namespace kiln {
namespace {

std::size_t shortKeyOf(const PlanNode& node) { return std::hash<std::string>()(node.key); }

}  // namespace

void SharedWork::findNodesOfSeveralBatches(Sources& sources, std::span<const Request> requests) {
    if (hasPlannedAll_ || requests.size() <= batchSize) {
        return;
    }
    hasPlannedAll_ = true;

    std::unordered_map<std::size_t, std::size_t> firstBatchOfKey;
    for (std::size_t index = 0; index < requests.size(); ++index) {
        const Request& request = requests[index];
        std::unique_ptr<const Plan> plan;
        graphs::Diagnostics reportedByItsBatch;
        outcomeOf(reportedByItsBatch, [&] { plan = makePlan(sources, request.graph, request.params, request.node); });
        if (!plan) {
            continue;
        }
        const std::size_t batch = index / batchSize;
        for (const PlanNode& node : plan->nodes) {
            const auto first = firstBatchOfKey.try_emplace(shortKeyOf(node), batch).first;
            if (first->second != batch) {
                share(node);
            }
        }
    }
}

void SharedWork::share(const PlanNode& node) { sharedKeys_.insert(shortKeyOf(node)); }

void SharedWork::stopSharing() {
    sharedKeys_.clear();
    values.clear();
}

bool SharedWork::isShared(const PlanNode& node) const { return sharedKeys_.contains(shortKeyOf(node)); }

}  // namespace kiln
