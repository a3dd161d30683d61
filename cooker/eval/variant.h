// One request on its way from a plan to a published asset.
#pragma once

#include "eval/batch.h"

namespace kiln {

/// Products that one job bakes together: a single still, or all of a plan's sequences.
using ProductGroup = std::vector<const Product*>;

class Variant {
public:
    Variant(Batch& batch, std::unique_ptr<const Plan> plan, CookedAsset& result);

    const Plan& plan() const { return *plan_; }
    const Store& store() const { return store_; }
    CookedAsset& result() const { return *result_; }

    /// Asks the cache for each output, and then for what would help to cook the missed ones. A hit needs nothing
    /// upstream. Calling this again finds what has arrived in the cache since.
    void lookUp();
    /// The products that must be baked, in plan order.
    const std::vector<const Product*>& misses() const { return misses_; }

    std::vector<std::string> missedOutputKeys() const;
    /// The keys of the missed textures and stored static values, which would help to cook the missed outputs.
    std::vector<std::string> missedIntermediateKeys() const;
    /// The keys of the records that the variant may have written, for the team cache.
    std::vector<std::string> recordedKeys() const;

    /// The key of each job that the variant will want, and how many steps of progress that job takes.
    std::map<std::string, std::size_t> stepsByJobKey() const;
    /// Submits the variant's jobs, and calls `onFinished` once the asset is published or has failed.
    void start(const std::function<void()>& onFinished);

private:
    /// The job that bakes a product, and the product's index among that job's results.
    struct BakeSlot {
        JobPtr job;
        std::size_t indexInGroup = 0;
    };
    using BakeSlots = std::map<const Product*, BakeSlot>;
    using JobsByNode = std::map<const PlanNode*, JobPtr>;

    // Looking up, in variant.cpp.
    void lookUpProducts();
    void lookUpStoredValue(const PlanNode& node);
    bool canUseStoredValue(const PlanNode& node) const;
    /// The nodes that read `node`, directly or not, on the way to a missed product.
    std::set<const PlanNode*> nodesDownstreamOf(const PlanNode& node) const;
    std::string storedKeyOf(const PlanNode& node) const;
    /// The record holds the warnings of the node and of all upstream, because none of those will run on a hit.
    void recordValue(const PlanNode& node, const Blob& value) const;
    bool isOutput(const Product* product) const;

    // Scheduling and publishing, in variant_jobs.cpp.
    std::vector<ProductGroup> missedGroups() const;
    std::string jobKeyOf(const ProductGroup& group) const;
    /// Returns a job for each static node that the products need, by node index. The other entries are null.
    std::vector<JobPtr> startStaticNodes(const std::vector<const Product*>& products);
    JobPtr startStaticNode(const PlanNode& node, const std::vector<JobPtr>& nodeJobs);
    Value staticValueOf(const PlanNode& node, const JobsByNode& upstreamJobs);
    /// The static nodes whose values a bake reads, directly or through its animated nodes.
    std::set<const PlanNode*> staticInputsOf(const ProductGroup& group) const;
    JobPtr startBake(const ProductGroup& group, const std::vector<JobPtr>& nodeJobs, const BakeSlots& slots);
    static void assignSlots(BakeSlots& slots, const ProductGroup& group, const JobPtr& job);
    /// Returns the product from the cache or from its finished job. Rethrows that job's failure.
    const Baked& bakedFor(const Product* product, const BakeSlots& slots) const;
    void publish(const BakeSlots& slots);
    void publishOutputs(std::vector<runtime::StoredOutput> outputs);

    // Baking, in variant_bake.cpp.
    /// The animated nodes that must be played, in plan order. A stored node, and what leads only to it, is left out.
    std::vector<const PlanNode*> animatedNodesOf(const ProductGroup& group) const;
    MaterialSources materialsWithCookedTextures(const Product& product, const BakeSlots& slots) const;
    std::vector<Baked> bake(const ProductGroup& group, std::vector<Value> staticValues, const BakeSlots& slots);

    Batch* batch_;
    std::unique_ptr<const Plan> plan_;
    CookedAsset* result_;
    Store store_;
    std::map<const Product*, Baked> hits_;
    std::vector<const Product*> misses_;
    std::map<const PlanNode*, runtime::FileBytes> storedValues_;
};

}  // namespace kiln
