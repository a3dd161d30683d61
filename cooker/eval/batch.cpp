#include "eval/batch.h"

#include <algorithm>

#include "eval/trace.h"

namespace kiln {

// Values that are kept for later requests may fill a quarter of the memory limit.
Batch::Batch(const CookOptions& cookOptions) : options(cookOptions), board(memoryLimit() / 4) {}

void Batch::throwIfStopped() const {
    if (options.stop != nullptr && *options.stop) {
        throw graphs::InputError({}, "the cook was stopped");
    }
}

void Batch::countStep() {
    throwIfStopped();
    if (!options.onProgress) {
        return;
    }

    const std::lock_guard lock(mutex_);
    const std::size_t doneBefore = std::min(doneSteps_, totalSteps);
    ++doneSteps_;
    options.onProgress(doneBefore, totalSteps);
}

void Batch::noteRun(const PlanNode& node) {
    const std::lock_guard lock(mutex_);
    keysThatRan_.insert(node.key);
}

bool Batch::hasRun(const PlanNode& node) const { return keysThatRan_.contains(node.key); }

void Batch::traceValue(const PlanNode& node, std::uint32_t frame, const Value& value) const {
    if (options.trace != nullptr) {
        options.trace->add(node, frame, value);
    }
}

void Batch::noteWarning(const Warning& warning) {
    const std::lock_guard lock(mutex_);
    std::vector<Warning>& nodeWarnings = warningsByKey_[warning.nodeKey];
    for (const Warning& earlier : nodeWarnings) {
        if (earlier.message == warning.message) {
            return;
        }
    }
    nodeWarnings.push_back(warning);
}

WarningSink Batch::warningSink() {
    return [this](const PlanNode& node, const std::string& message, const std::string& suggestion) {
        noteWarning({.nodeKey = node.key, .message = message, .suggestion = suggestion});
    };
}

std::vector<Warning> Batch::warningsOf(std::span<const PlanNode* const> nodes) {
    const std::lock_guard lock(mutex_);
    std::vector<Warning> warnings;
    for (const PlanNode* node : nodes) {
        const auto found = warningsByKey_.find(node->key);
        if (found != warningsByKey_.end()) {
            const std::vector<Warning>& nodeWarnings = found->second;
            warnings.insert(warnings.end(), nodeWarnings.begin(), nodeWarnings.end());
        }
    }
    return warnings;
}

}  // namespace kiln
