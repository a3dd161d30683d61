// One request with its plan, and what the cache already holds of it.
#pragma once

#include "cache/records.h"
#include "eval/cook.h"
#include "eval/plan.h"

namespace kiln {

/// Products that one job bakes: a still alone, or all of a graph's sequences, which advance together.
using BakeGroup = std::vector<const Product*>;

struct Variant {
    Variant(std::unique_ptr<const Plan> planned, CookedAsset& cooked)
        : plan(std::move(planned)), result(&cooked), store(cooked.cache) {}

    /// Sorts the outputs, and the textures that missed outputs need, into hits and misses. A hit needs nothing
    /// upstream. It may be called again once the cache has gained files.
    void lookUp(bool ignoreCache);

    std::vector<BakeGroup> missedGroups() const;
    /// Variants that bake a group into the same cache share the job.
    std::string jobKeyOf(const BakeGroup& group) const;
    /// The key of the record in which the cache holds an expensive node's value.
    std::string storedKeyOf(const PlanNode& node) const;

    /// Runs a step, and fails the variant if it throws. Returns whether the variant is still sound.
    bool runStep(const std::function<void()>& step) const;
    bool hasFailed() const { return result->outcome != CookedAsset::Outcome::Cooked; }

    std::unique_ptr<const Plan> plan;
    CookedAsset* result;
    Store store;
    std::map<const Product*, Baked> hits;
    std::vector<const Product*> misses;  ///< In plan order.
};

}  // namespace kiln
