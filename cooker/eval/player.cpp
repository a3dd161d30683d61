#include "eval/player.h"

#include "math/parallel.h"

namespace kiln {
namespace {

/// The animated nodes that lead to a node, in plan order.
std::vector<const PlanNode*> feedersOf(const PlanNode& stateful, bool throughSimulations) {
    return nodesLeadingTo(stateful.upstream, [&](const PlanNode& node) {
        return node.animated && (throughSimulations || node.type->start == nullptr);
    });
}

}  // namespace

Value cookNode(const PlanNode& node, const Instant& instant, const WarningSink& warn) {
    Value value;
    onBehalfOf(node, [&] {
        Ports ports = portsAt(node, instant);
        ports.warn = [&](const std::string& message, const std::string& suggestion) {
            warn(node, message, suggestion);
        };
        value = node.type->cook(ports);
    });
    return value;
}

Player::Player(const std::vector<const PlanNode*>& nodes, std::vector<Value> values, const Timeline& timeline,
               WarningSink warn, std::function<void()> poll)
    : statics_(values),
      values_(std::move(values)),
      timeline_(timeline),
      warn_(std::move(warn)),
      poll_(std::move(poll)) {
    std::vector<std::size_t> wavesBefore(values_.size());
    for (const PlanNode* node : nodes) {
        std::size_t wave = 0;
        std::ranges::for_each(node->upstream,
                              [&](const PlanNode* read) { wave = std::max(wave, wavesBefore[read->index]); });
        wavesBefore[node->index] = wave + 1;
        waves_.resize(std::max(waves_.size(), wave + 1));
        waves_[wave].push_back(node);
        if (node->type->start != nullptr) {
            states_[node].feeders = feedersOf(*node, false);
        }
    }
}

void Player::advanceTo(std::int64_t frame) {
    const Instant now{static_cast<double>(frame) / timeline_.fps, timeline_.fps,
                      [this](const PlanNode& node) { return valueOf(node); }, poll_};
    for (const auto& wave : waves_) {
        parallelSteps(wave.size(), [&](std::size_t at) {
            const PlanNode& node = *wave[at];
            if (node.type->start != nullptr) {
                onBehalfOf(node, [&] { simulate(node, frame); });
            } else {
                values_[node.index] = cookNode(node, now, warn_);
            }
        });
    }
}

Ports Player::portsBetweenFrames(const PlanNode& node, double time, double frameTime) const {
    std::map<const PlanNode*, Value> fresh;
    const Instant then{time, timeline_.fps,
                       [&](const PlanNode& read) { return fresh.contains(&read) ? fresh.at(&read) : valueOf(read); },
                       poll_};
    if (std::abs(time - frameTime) > 1e-12) {
        for (const PlanNode* feeder : states_.at(&node).feeders) {
            fresh.emplace(feeder, cookNode(*feeder, then, warn_));
        }
    }
    Ports ports = portsAt(node, then);
    ports.warn = [this, &node](const std::string& message, const std::string& suggestion) {
        warn_(node, message, suggestion);
    };
    if (node.loops) {
        ports.loop = {-node.start, timeline_.frames / timeline_.fps - node.start};
    }
    return ports;
}

void Player::begin(const PlanNode& node, std::int64_t frame) {
    constexpr double longestPreRoll = 100'000;
    State& state = states_.at(&node);
    state.simulation = node.type->start(portsBetweenFrames(node, 0, static_cast<double>(frame) / timeline_.fps));
    const double firstFrame = node.loops ? 0 : (state.simulation->begins + node.start) * timeline_.fps;
    if (firstFrame < -longestPreRoll) {
        throw CookError("it starts too long before frame 0: the limit is 100,000 frames", "", "start");
    }
    state.nextStep = static_cast<std::int64_t>(std::ceil(firstFrame * state.simulation->substeps - 1e-6));
    const bool needsHistory =
        firstFrame < static_cast<double>(frame) && std::ranges::any_of(node.upstream, &PlanNode::simulated);
    if (&node != preRolledNode_ && (node.loops || needsHistory)) {
        preRoll(node, frame);
    }
}

void Player::preRoll(const PlanNode& node, std::int64_t until) {
    constexpr int mostRounds = 32;
    std::vector<const PlanNode*> nodes = feedersOf(node, true);
    nodes.push_back(&node);
    Player preRoller(nodes, statics_, timeline_, warn_, poll_);
    preRoller.preRolledNode_ = &node;
    State& state = states_.at(&node);
    for (std::int64_t frame = state.nextStep / state.simulation->substeps; frame <= (node.loops ? 0 : until); ++frame) {
        preRoller.advanceTo(frame);
    }
    for (int round = 0; node.loops && !preRoller.states_.at(&node).isSettled; ++round) {
        if (round == mostRounds) {
            throw CookError("it cannot loop, because something in it lasts more than 32 times round the timeline",
                            "give particles a shorter `life`", "loop");
        }
        for (std::int64_t frame = 1; frame < timeline_.frames; ++frame) {
            preRoller.advanceTo(frame);
        }
        preRoller.advanceTo(0);
    }
    state = std::move(preRoller.states_.at(&node));
}

void Player::stepUntil(const PlanNode& node, std::int64_t frame) {
    State& state = states_.at(&node);
    const double frameTime = static_cast<double>(frame) / timeline_.fps;
    // At the wrap, what stands in `values_` is already for frame 0.
    const double valuesTime = node.loops && frame == timeline_.frames ? 0 : frameTime;
    const auto portsAtOwnTime = [&](double time) { return portsBetweenFrames(node, time + node.start, valuesTime); };
    const int substeps = state.simulation->substeps;
    const auto timeOf = [&](std::int64_t step) {
        return static_cast<double>(step) / substeps / timeline_.fps - node.start;
    };
    for (std::int64_t& step = state.nextStep; step <= frame * substeps; ++step) {
        poll_();
        const std::int64_t shownIn = (step + (step > 0 ? substeps - 1 : 0)) / substeps;
        state.simulation->step({timeOf(step - 1), timeOf(step), timeOf(shownIn * substeps)}, portsAtOwnTime);
    }
}

void Player::simulate(const PlanNode& node, std::int64_t frame) {
    State& state = states_.at(&node);
    if (state.simulation && frame <= state.frame && node.loops) {
        stepUntil(node, timeline_.frames);
        state.isSettled = state.simulation->rewind();
        state.nextStep = 0;
    } else if (!state.simulation || frame <= state.frame) {
        begin(node, frame);
    }
    stepUntil(node, frame);
    state.frame = frame;
    values_[node.index] = state.simulation->value();
}

}  // namespace kiln
