// The values of nodes, kept in memory by key so that a later cook need not run those nodes again.
#pragma once

#include <list>
#include <mutex>
#include <unordered_map>

#include "cache/records.h"
#include "values/value.h"

namespace kiln {

struct KeptValue {
    std::vector<Value> frames;  ///< A static node has one.
    /// The warnings of the node and of all upstream, since none of those nodes runs when the value is found.
    std::vector<Warning> warnings;
};

using KeptValuePtr = std::shared_ptr<const KeptValue>;

/// A wind field is code that points into its plan, so it cannot outlive its cook.
bool canBeKept(const Value& value);

/// Stays within its budget by dropping what was used longest ago. Safe to use from several threads.
class KeptValues {
public:
    explicit KeptValues(std::uint64_t budget) : budget_(budget) {}

    /// Null if there is no such value.
    KeptValuePtr find(const std::string& key);
    /// Does nothing if the value alone is over the budget.
    void keep(const std::string& key, const KeptValuePtr& value);
    void clear();

    std::uint64_t budget() const { return budget_; }
    std::uint64_t bytes() const;

private:
    struct Entry {
        std::string key;
        KeptValuePtr value;
        std::uint64_t bytes = 0;
    };

    const std::uint64_t budget_;
    mutable std::mutex mutex_;
    std::list<Entry> newestFirst_;
    std::unordered_map<std::string, std::list<Entry>::iterator> byKey_;
    std::uint64_t bytes_ = 0;
};

}  // namespace kiln
