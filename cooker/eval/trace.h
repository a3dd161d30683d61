// What each node of a cook made, so that two cooks can be compared.
#pragma once

#include <mutex>

#include "eval/plan.h"

namespace kiln {

/// Safe to add to from several threads.
class Trace {
public:
    void add(const PlanNode& node, std::uint32_t frame, const Value& value);

    /// An error about the node that differs in the earliest frame, and there the furthest upstream.
    std::optional<graphs::Diagnostic> firstDifference(const Trace& other) const;

private:
    struct Made {
        std::string node;
        graphs::Location location;
        std::size_t index = 0;
        bool isAnimated = false;
        std::string content;
    };

    std::mutex mutex_;
    std::map<std::pair<std::uint32_t, std::string>, Made> made_;  ///< By frame and key.
};

}  // namespace kiln
