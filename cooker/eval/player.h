// Runs nodes: one node at one instant, or all the animated nodes frame by frame.
#pragma once

#include "eval/ports.h"

namespace kiln {

/// Whoever has nodes run. Its functions are called from any thread.
class NodeObserver {
public:
    virtual ~NodeObserver() = default;

    virtual void throwIfStopped() const = 0;
    virtual void warn(const PlanNode& node, const std::string& message, const std::string& suggestion) = 0;
    /// Runs `work`, and counts its time and memory as the node's.
    virtual void measure(const PlanNode& node, const std::function<void()>& work) = 0;
};

/// Cooks a static or animated node for one instant. A stateful node needs a `Player`.
Value cookNode(const PlanNode& node, const Instant& instant, NodeObserver& observer);

/// Steps the animated and stateful nodes of a plan through the timeline together, so a shared simulation runs once.
class Player {
public:
    /// `nodes` are in plan order. `values` has an entry for each node of the plan, which is filled in for the static
    /// nodes that `nodes` read.
    Player(const std::vector<const PlanNode*>& nodes, std::vector<Value> values, const Timeline& timeline,
           NodeObserver& observer);

    /// Supplies the value of a node that this player does not play. No simulation may read that node.
    void setValue(const PlanNode& node, Value value) { values_[node.index] = std::move(value); }
    /// Frames must come in order. Frame 0 after a later frame means that the loop has wrapped round.
    void advanceTo(std::int64_t frame);
    const Value& valueOf(const PlanNode& node) const { return values_[node.index]; }

private:
    /// How far one stateful node has come.
    struct State {
        std::unique_ptr<Simulation> simulation;
        std::int64_t nextStep = 0;
        std::int64_t frame = 0;
        bool isSettled = false;  ///< Every further round of the loop will end like the last one.
        /// The animated nodes that feed the simulation, and must be cooked again for a time between frames.
        std::vector<const PlanNode*> feeders;
    };

    double timeOfFrame(std::int64_t frame) const;
    /// `valuesTime` is the time for which `values_` hold the values of the node's feeders.
    Ports portsBetweenFrames(const PlanNode& node, double time, double valuesTime) const;

    void advanceNode(const PlanNode& node, std::int64_t frame, const Instant& now);
    void simulate(const PlanNode& node, std::int64_t frame);
    void startSimulation(const PlanNode& node, std::int64_t frame);
    void stepUntil(const PlanNode& node, std::int64_t frame);
    /// Has a second player run the node, with all that it reads, up to `frame`, and takes over the node's state.
    void preRoll(const PlanNode& node, std::int64_t frame);
    /// Plays whole rounds of the timeline, from frame 0, until the looping node ends a round as it began it.
    void playUntilSettled(const PlanNode& node);

    std::vector<std::vector<const PlanNode*>> waves_;  ///< The nodes of one wave do not read each other.
    std::vector<Value> staticValues_;
    std::vector<Value> values_;
    std::map<const PlanNode*, State> states_;
    const PlanNode* preRolledNode_ = nullptr;  ///< The node for which this player runs a pre-roll.
    Timeline timeline_;
    NodeObserver* observer_;
    std::function<void()> poll_;
};

}  // namespace kiln
