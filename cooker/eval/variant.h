#pragma once

#include "eval/batch.h"

namespace kiln {

/// One request on its way from a plan to a published asset.
class Variant {
public:
    Variant(Batch& batch, std::unique_ptr<const Plan> plan, CookedAsset& result)
        : batch_(&batch), plan_(std::move(plan)), result_(&result), store_(result.cache) {}

    const Plan& plan() const { return *plan_; }
    const Store& store() const { return store_; }
    CookedAsset& result() const { return *result_; }

    /// Asks the cache for each output. A hit needs nothing upstream.
    void lookUp();
    /// The keys of the outputs that were missed, or else of whatever in the cache would help to cook them.
    std::vector<std::string> missedKeys(bool ofOutputs) const;
    /// The keys of all that it may have recorded.
    std::vector<std::string> recordedKeys() const;
    /// The products that must be baked, in plan order.
    const std::vector<const Product*>& misses() const { return misses_; }
    /// The key of each job that it will want, and how many steps that job takes.
    std::map<std::string, std::size_t> jobKeys() const;
    /// Submits its jobs, and calls `then` once the asset is published or has failed.
    void start(const std::function<void()>& then);

private:
    using Jobs = std::map<const Product*, std::pair<JobPtr, std::size_t>>;

    /// Each still is baked alone, and all sequences together.
    std::vector<std::vector<const Product*>> missedGroups() const;
    std::string keyOf(const std::vector<const Product*>& group) const;
    /// The animated nodes that must be played, in plan order: not those that lead only to what is stored.
    std::vector<const PlanNode*> animatedNodesOf(const std::vector<const Product*>& group) const;
    /// The static nodes whose values a bake reads, itself or through its animated nodes.
    std::set<const PlanNode*> staticInputsOf(const std::vector<const Product*>& group) const;
    std::string storedKeyOf(const PlanNode& node) const;
    bool mayBeStored(const PlanNode& node) const;
    /// With its warnings and those upstream, since none of them will run when it is found.
    void recordValue(const PlanNode& node, const Blob& value) const;
    std::vector<JobPtr> startStaticNodes(const std::vector<const Product*>& products);
    Value valueOf(const PlanNode& node, const std::map<const PlanNode*, JobPtr>& reads);
    JobPtr startBake(const std::vector<const Product*>& group, const std::vector<JobPtr>& nodeJobs,
                     const Jobs& products);
    std::vector<Baked> bake(const std::vector<const Product*>& group, std::vector<Value> values, const Jobs& products);
    const Baked& bakedFor(const Product* product, const Jobs& products) const;
    void publish(const Jobs& products);

    Batch* batch_;
    std::unique_ptr<const Plan> plan_;
    CookedAsset* result_;
    Store store_;
    std::map<const Product*, Baked> hits_;
    std::vector<const Product*> misses_;
    std::map<const PlanNode*, runtime::FileBytes> storedValues_;
};

}  // namespace kiln
