#include "eval/batch.h"

#include "eval/profile.h"
#include "eval/trace.h"

namespace kiln {
namespace {

/// A node's key says what each frame shows, but not how many frames there are.
std::string keptKeyOf(const PlanNode& node, const Timeline& timeline) {
    return node.animated ? node.key + std::to_string(timeline.frames) : node.key;
}

}  // namespace

Batch::Batch(CookOptions cookOptions, SharedWork& sharedWork)
    : options(std::move(cookOptions)), shared(sharedWork), board(memoryLimit() / 4) {}

void Batch::tick() {
    throwIfStopped();
    if (options.onProgress) {
        const std::lock_guard lock(mutex_);
        options.onProgress(std::min(doneSteps_, totalSteps), totalSteps);
        ++doneSteps_;
    }
}

void Batch::throwIfStopped() const {
    if (options.stop != nullptr && *options.stop) {
        throw graphs::InputError({}, "the cook was stopped");
    }
}

void Batch::warn(const PlanNode& node, const std::string& message, const std::string& suggestion) {
    addWarning({.nodeKey = node.key, .message = message, .suggestion = suggestion});
}

void Batch::measure(const PlanNode& node, const std::function<void()>& work) {
    Context context = currentContext();
    {
        const std::lock_guard lock(mutex_);
        context.nodeMemory = costs_[node.key].memory;
    }
    const ContextScope metered(context);
    const ProfileScope profiled(options.profile, node.name, "node");

    const auto started = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started;

    const std::lock_guard lock(mutex_);
    costs_[node.key].seconds += elapsed.count();
}

void Batch::addWarning(const Warning& warning) {
    const std::lock_guard lock(mutex_);
    std::vector<Warning>& known = warnings_[warning.nodeKey];
    for (const Warning& other : known) {
        if (other.message == warning.message) {
            return;
        }
    }
    known.push_back(warning);
}

void Batch::repeatWarnings(const std::vector<Warning>& warnings) {
    for (const Warning& warning : warnings) {
        addWarning(warning);
    }
}

std::vector<Warning> Batch::warningsOf(std::span<const PlanNode* const> nodes) {
    const std::lock_guard lock(mutex_);
    std::vector<Warning> all;
    for (const PlanNode* node : nodes) {
        const auto known = warnings_.find(node->key);
        if (known != warnings_.end()) {
            all.insert(all.end(), known->second.begin(), known->second.end());
        }
    }
    return all;
}

std::vector<Warning> Batch::warningsLeadingTo(const PlanNode& node) {
    {
        // Most cooks have no warnings, and walking upstream from each node of a long chain would be quadratic.
        const std::lock_guard lock(mutex_);
        if (warnings_.empty()) {
            return {};
        }
    }
    return warningsOf(nodesLeadingTo({&node}));
}

void Batch::noteValue(const PlanNode& node, std::uint32_t frame, const Value& value) const {
    if (options.trace != nullptr) {
        options.trace->add(node, frame, value);
    }
}

void Batch::noteFinished(const PlanNode& node) {
    const std::lock_guard lock(mutex_);
    costs_[node.key].isFinished = true;
}

std::optional<NodeRun> Batch::runOf(const PlanNode& node) const {
    const auto cost = costs_.find(node.key);
    if (cost == costs_.end() || !cost->second.isFinished) {
        return std::nullopt;
    }
    return NodeRun{.name = node.name, .seconds = cost->second.seconds, .peakBytes = cost->second.memory->peakBytes()};
}

std::uint64_t Batch::keptBytesFor(const PlanNode& node) const {
    const std::uint64_t forLaterCooks = options.kept != nullptr ? options.kept->budget() : 0;
    const std::uint64_t forThisCook = shared.isShared(node) ? shared.values.budget() : 0;
    return std::max(forLaterCooks, forThisCook);
}

void Batch::keep(const PlanNode& node, const Timeline& timeline, std::vector<Value> frames) {
    const std::string key = keptKeyOf(node, timeline);
    const auto value = std::make_shared<const KeptValue>(KeptValue{std::move(frames), warningsLeadingTo(node)});
    if (options.kept != nullptr) {
        options.kept->keep(key, value);
    }
    if (shared.isShared(node)) {
        shared.values.keep(key, value);
    }
}

KeptValuePtr Batch::findKept(const PlanNode& node, const Timeline& timeline) const {
    const std::string key = keptKeyOf(node, timeline);
    if (KeptValuePtr ofThisCook = shared.values.find(key)) {
        return ofThisCook;
    }
    if (options.kept != nullptr && !options.force) {
        return options.kept->find(key);
    }
    return nullptr;
}

}  // namespace kiln
