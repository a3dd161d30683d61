#include "eval/player.h"

#include "math/parallel.h"

namespace kiln {
namespace {

std::vector<const PlanNode*> feedersOf(const PlanNode& stateful) {
    std::map<std::size_t, const PlanNode*> found;
    for (std::vector pending = stateful.upstream; !pending.empty();) {
        const PlanNode* node = pending.back();
        pending.pop_back();
        if (node->animated && node->type->start == nullptr && found.emplace(node->index, node).second) {
            pending.insert(pending.end(), node->upstream.begin(), node->upstream.end());
        }
    }
    std::vector<const PlanNode*> ordered;
    std::ranges::transform(found, std::back_inserter(ordered), [](const auto& entry) { return entry.second; });
    return ordered;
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

Player::Player(const std::vector<const PlanNode*>& nodes, std::vector<Value> values, double fps, WarningSink warn)
    : values_(std::move(values)), fps_(fps), warn_(std::move(warn)) {
    std::vector<std::size_t> wavesBefore(values_.size());
    for (const PlanNode* node : nodes) {
        std::size_t wave = 0;
        std::ranges::for_each(node->upstream,
                              [&](const PlanNode* read) { wave = std::max(wave, wavesBefore[read->index]); });
        wavesBefore[node->index] = wave + 1;
        waves_.resize(std::max(waves_.size(), wave + 1));
        waves_[wave].push_back(node);
        if (node->type->start != nullptr) {
            states_[node].feeders = feedersOf(*node);
        }
    }
}

void Player::advanceTo(std::uint32_t frame) {
    const Instant now{frame / fps_, fps_, [this](const PlanNode& node) { return valueOf(node); }};
    for (const auto& wave : waves_) {
        parallelEach(wave.size(), [&](std::size_t at) {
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
    const Instant then{time, fps_,
                       [&](const PlanNode& read) { return fresh.contains(&read) ? fresh.at(&read) : valueOf(read); }};
    if (std::abs(time - frameTime) > 1e-12) {
        for (const PlanNode* feeder : states_.at(&node).feeders) {
            fresh.emplace(feeder, cookNode(*feeder, then, warn_));
        }
    }
    Ports ports = portsAt(node, then);
    ports.warn = [this, &node](const std::string& message, const std::string& suggestion) {
        warn_(node, message, suggestion);
    };
    return ports;
}

void Player::simulate(const PlanNode& node, std::uint32_t frame) {
    constexpr double longestPreRoll = 100'000;
    State& state = states_.at(&node);
    const auto portsAtOwnTime = [&](double time) { return portsBetweenFrames(node, time + node.start, frame / fps_); };
    if (!state.simulation) {
        state.simulation = node.type->start(portsAtOwnTime(-node.start));
        const double firstFrame = (state.simulation->begins + node.start) * fps_;
        if (firstFrame < -longestPreRoll) {
            throw CookError("it starts too long before frame 0: the limit is 100,000 frames", "", "start");
        }
        state.nextStep = static_cast<std::int64_t>(std::ceil(firstFrame * state.simulation->substeps - 1e-6));
    }
    const int substeps = state.simulation->substeps;
    const auto timeOf = [&](std::int64_t step) { return static_cast<double>(step) / substeps / fps_ - node.start; };
    for (; state.nextStep <= std::int64_t{frame} * substeps; ++state.nextStep) {
        state.simulation->step(timeOf(state.nextStep - 1), timeOf(state.nextStep), portsAtOwnTime);
    }
    values_[node.index] = state.simulation->value();
}

}  // namespace kiln
