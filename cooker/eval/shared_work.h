// Carries values between the variants of one cook where the job board cannot: from one batch of a large sweep to the
// next, and from a variant that has played a simulation to those that show it too.
#pragma once

#include <unordered_set>

#include "eval/cook.h"
#include "eval/kept_values.h"
#include "eval/plan.h"

namespace kiln {

class SharedWork {
public:
    /// Plans take memory, so a very large sweep is cooked in batches of this many variants.
    static constexpr std::size_t batchSize = 2048;

    explicit SharedWork(std::uint64_t budget) : values(budget) {}

    /// Finds the nodes that more than one batch has. Only the first call does so, since it plans every request.
    void findNodesOfSeveralBatches(Sources& sources, std::span<const Request> requests);

    /// Only while no job runs.
    void share(const PlanNode& node);
    bool isShared(const PlanNode& node) const;
    /// Frees the memory that sharing takes, at the price of cooking shared nodes again.
    void stopSharing();

    KeptValues values;

private:
    bool hasPlannedAll_ = false;
    std::unordered_set<std::size_t> sharedKeys_;  ///< Hashed to save memory. A collision only keeps a value in vain.
};

}  // namespace kiln
