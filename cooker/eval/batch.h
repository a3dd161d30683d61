// What the variants that are cooked together share: jobs, kept values, progress, warnings and the cost of each node.
#pragma once

#include "eval/cook.h"
#include "eval/jobs.h"
#include "eval/player.h"
#include "eval/shared_work.h"
#include "math/context.h"

namespace kiln {

/// Safe to use from several threads.
class Batch : public NodeObserver {
public:
    Batch(CookOptions cookOptions, SharedWork& sharedWork);

    /// Counts one step toward the total, and throws if the cook has been stopped.
    void tick();

    void throwIfStopped() const override;
    void warn(const PlanNode& node, const std::string& message, const std::string& suggestion) override;
    void measure(const PlanNode& node, const std::function<void()>& work) override;

    /// For warnings that come with a value that was found instead of cooked.
    void repeatWarnings(const std::vector<Warning>& warnings);
    std::vector<Warning> warningsOf(std::span<const PlanNode* const> nodes);
    /// The warnings of a node and of all that it reads.
    std::vector<Warning> warningsLeadingTo(const PlanNode& node);

    void noteValue(const PlanNode& node, std::uint32_t frame, const Value& value) const;
    void noteFinished(const PlanNode& node);
    /// Nothing unless the node has run to its end. Only once all jobs are done.
    std::optional<NodeRun> runOf(const PlanNode& node) const;

    /// The most bytes that a value of this node may have and be kept. It is 0 if nobody would keep it.
    std::uint64_t keptBytesFor(const PlanNode& node) const;
    void keep(const PlanNode& node, const Timeline& timeline, std::vector<Value> frames);
    KeptValuePtr findKept(const PlanNode& node, const Timeline& timeline) const;

    const CookOptions options;
    SharedWork& shared;
    JobBoard board;
    std::size_t totalSteps = 0;

private:
    struct Cost {
        double seconds = 0;
        std::shared_ptr<MemoryMeter> memory = std::make_shared<MemoryMeter>();
        bool isFinished = false;
    };

    void addWarning(const Warning& warning);

    std::mutex mutex_;
    std::size_t doneSteps_ = 0;
    std::map<std::string, Cost> costs_;                     ///< By node key.
    std::map<std::string, std::vector<Warning>> warnings_;  ///< By node key.
};

}  // namespace kiln
