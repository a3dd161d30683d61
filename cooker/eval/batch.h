#pragma once

#include <set>

#include "eval/cook.h"
#include "eval/jobs.h"
#include "eval/player.h"

namespace kiln {

/// What the variants of one batch share.
class Batch {
public:
    explicit Batch(const CookOptions& cookOptions) : options(cookOptions), board(memoryLimit() / 4) {}

    /// Counts one step toward the total, and throws if the cook has been stopped.
    void tick();
    void throwIfStopped() const;
    void noteRun(const PlanNode& node);
    void noteValue(const PlanNode& node, std::uint32_t frame, const Value& value) const;
    bool hasRun(const PlanNode& node) const { return ran_.contains(node.key); }
    void noteWarning(const Warning& warning);
    WarningSink warningSink();
    std::vector<Warning> warningsOf(std::span<const PlanNode* const> nodes);

    CookOptions options;
    JobBoard board;
    std::size_t totalSteps = 0;

private:
    std::mutex mutex_;
    std::size_t doneSteps_ = 0;
    std::set<std::string> ran_;
    std::map<std::string, std::vector<Warning>> warnings_;
};

}  // namespace kiln
