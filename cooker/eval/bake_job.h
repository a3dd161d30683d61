// The job that bakes one group of products: it plays the timeline, and streams each frame to the bakers.
#pragma once

#include "eval/value_sources.h"

namespace kiln {

/// The job that bakes each of a variant's missed products.
class BakeJobs {
public:
    void add(const BakeGroup& group, const JobPtr& job);

    /// Null for a product that the cache had.
    JobPtr jobFor(const Product& product) const;
    std::vector<JobPtr> all() const;
    /// The variant's hit, or else the result of a job that is done. Throws what that job threw.
    const Baked& bakedFor(const Variant& variant, const Product& product) const;

private:
    struct Place {
        JobPtr job;
        std::size_t indexInGroup = 0;
    };

    std::map<const Product*, Place> places_;
};

struct BakeInputs {
    /// An animated node whose frames were kept or stored, so that it need not be played.
    struct Replayed {
        const PlanNode* node = nullptr;
        ValueSource source;
    };

    std::map<std::size_t, JobPtr> staticJobs;  ///< By the node's index in the plan.
    std::vector<const PlanNode*> played;       ///< In plan order.
    std::vector<Replayed> replayed;
};

/// Bakes and records the group's products. The jobs of its static inputs and of its textures must be done.
std::vector<Baked> bakeGroup(Batch& batch, const Variant& variant, const BakeGroup& group, const BakeInputs& inputs,
                             const BakeJobs& bakes);

}  // namespace kiln
