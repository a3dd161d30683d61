#include "eval/batch.h"

#include "eval/trace.h"

namespace kiln {

void Batch::throwIfStopped() const {
    if (options.stop != nullptr && *options.stop) {
        throw graphs::InputError({}, "the cook was stopped");
    }
}

void Batch::tick() {
    throwIfStopped();
    if (options.onProgress) {
        const std::lock_guard lock(mutex_);
        options.onProgress(std::min(doneSteps_++, totalSteps), totalSteps);
    }
}

void Batch::noteRun(const PlanNode& node) {
    const std::lock_guard lock(mutex_);
    ran_.insert(node.key);
}

void Batch::noteValue(const PlanNode& node, std::uint32_t frame, const Value& value) const {
    if (options.trace != nullptr) {
        options.trace->add(node, frame, value);
    }
}

void Batch::noteWarning(const Warning& warning) {
    const std::lock_guard lock(mutex_);
    std::vector<Warning>& known = warnings_[warning.nodeKey];
    if (std::ranges::find(known, warning.message, &Warning::message) == known.end()) {
        known.push_back(warning);
    }
}

WarningSink Batch::warningSink() {
    return [this](const PlanNode& node, const std::string& message, const std::string& suggestion) {
        noteWarning({node.key, 0, message, suggestion});
    };
}

std::vector<Warning> Batch::warningsOf(std::span<const PlanNode* const> nodes) {
    const std::lock_guard lock(mutex_);
    std::vector<Warning> all;
    for (const PlanNode* node : nodes) {
        if (const auto known = warnings_.find(node->key); known != warnings_.end()) {
            all.insert(all.end(), known->second.begin(), known->second.end());
        }
    }
    return all;
}

}  // namespace kiln
