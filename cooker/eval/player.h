#pragma once

#include "eval/ports.h"

namespace kiln {

using WarningSink = std::function<void(const PlanNode&, const std::string& message, const std::string& suggestion)>;

/// Cooks a static or animated node for one instant.
Value cookNode(const PlanNode& node, const Instant& instant, const WarningSink& warn);

/// Steps the animated and stateful nodes of a plan through the timeline together, so a shared simulation runs once.
class Player {
public:
    /// `nodes` are in plan order. `values` has a place for each node of the plan, filled for the static ones that they
    /// read. `poll` throws once the cook is stopped.
    Player(const std::vector<const PlanNode*>& nodes, std::vector<Value> values, const Timeline& timeline,
           WarningSink warn, std::function<void()> poll);

    /// For a node that is not among those that it plays, and that no simulation reads.
    void setValue(const PlanNode& node, Value value) { values_[node.index] = std::move(value); }
    /// Frames must come in order. Frame 0 after a later one is the loop's wrap.
    void advanceTo(std::int64_t frame);
    const Value& valueOf(const PlanNode& node) const { return values_[node.index]; }

private:
    struct State {
        std::unique_ptr<Simulation> simulation;
        std::int64_t nextStep = 0;
        std::int64_t frame = 0;
        bool isSettled = false;
        std::vector<const PlanNode*> feeders;  ///< Animated nodes that must be cooked again for a time between frames.
    };

    void simulate(const PlanNode& node, std::int64_t frame);
    void begin(const PlanNode& node, std::int64_t frame);
    void stepUntil(const PlanNode& node, std::int64_t frame);
    /// Lives through what comes before the first frame, with all that the node reads, and takes over the state.
    void preRoll(const PlanNode& node, std::int64_t until);
    Ports portsBetweenFrames(const PlanNode& node, double time, double frameTime) const;

    std::vector<std::vector<const PlanNode*>> waves_;  ///< The nodes of one wave do not read each other.
    std::vector<Value> statics_;
    std::vector<Value> values_;
    std::map<const PlanNode*, State> states_;
    const PlanNode* preRolledNode_ = nullptr;  ///< The node for which this player runs a pre-roll.
    Timeline timeline_;
    WarningSink warn_;
    std::function<void()> poll_;
};

}  // namespace kiln
