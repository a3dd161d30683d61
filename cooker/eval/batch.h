// What the variants of one cook share: its options, its jobs, its progress and its warnings.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <span>

#include "eval/cook.h"
#include "eval/jobs.h"
#include "eval/player.h"

namespace kiln {

class Batch {
public:
    explicit Batch(const CookOptions& cookOptions);

    /// Counts one step toward `totalSteps`, and throws if the cook has been stopped.
    void countStep();
    void throwIfStopped() const;

    void noteRun(const PlanNode& node);
    /// Takes no lock, so it may be called only after all jobs are done.
    bool hasRun(const PlanNode& node) const;

    /// Adds a node's value to the cook's trace, if there is one.
    void traceValue(const PlanNode& node, std::uint32_t frame, const Value& value) const;

    /// A message that the same node has given before is dropped.
    void noteWarning(const Warning& warning);
    WarningSink warningSink();
    std::vector<Warning> warningsOf(std::span<const PlanNode* const> nodes);

    CookOptions options;
    JobBoard board;
    std::size_t totalSteps = 0;

private:
    std::mutex mutex_;
    std::size_t doneSteps_ = 0;
    std::set<std::string> keysThatRan_;
    std::map<std::string, std::vector<Warning>> warningsByKey_;
};

}  // namespace kiln
