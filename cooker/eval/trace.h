// What each node of a cook made, so that two cooks can be compared.
#pragma once

#include <compare>
#include <mutex>

#include "eval/plan.h"

namespace kiln {

class Trace {
public:
    /// Several threads may add values at once.
    void add(const PlanNode& node, std::uint32_t frame, const Value& value);

    /// Finds the earliest frame in which the traces differ, and returns an error about the node that is furthest
    /// upstream among those that differ in that frame.
    std::optional<graphs::Diagnostic> firstDifference(const Trace& other) const;

private:
    struct EntryKey {
        std::uint32_t frame = 0;
        std::string nodeKey;

        auto operator<=>(const EntryKey&) const = default;
    };

    struct Entry {
        std::string nodeName;
        graphs::Location location;
        std::size_t nodeIndex = 0;
        bool isAnimated = false;
        std::string contentHash;
    };

    static graphs::Diagnostic describeDifference(const Entry& entry, std::uint32_t frame);

    std::mutex mutex_;
    std::map<EntryKey, Entry> entries_;
};

}  // namespace kiln
