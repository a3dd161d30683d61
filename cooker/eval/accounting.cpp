#include "eval/accounting.h"

#include <ranges>

#include "eval/explain.h"

namespace kiln {
namespace {

/// For each node of the plan, the first missed product that needs it. It is null if there is none, or if the node's run
/// counts for an earlier variant.
std::vector<const Product*> firstMissNeedingEachNode(const Variant& variant, const std::set<std::string>& credited) {
    std::vector<const Product*> misses(variant.plan->nodes.size());
    for (const Product* product : variant.misses) {
        for (const PlanNode* node : product->nodes) {
            if (misses[node->index] == nullptr && !credited.contains(node->key)) {
                misses[node->index] = product;
            }
        }
    }
    return misses;
}

/// For each node of the plan, whether any product needs it.
std::vector<bool> nodesUsedIn(const Plan& plan) {
    std::vector<bool> isUsed(plan.nodes.size());
    for (const Product& product : plan.products) {
        for (const PlanNode* node : product.nodes) {
            isUsed[node->index] = true;
        }
    }
    return isUsed;
}

/// Sorts a variant's nodes into cooked and reused. `credited` has the keys that count for earlier variants.
void listNodeRuns(const Batch& batch, const Variant& variant, std::set<std::string>& credited) {
    const Plan& plan = *variant.plan;
    CookedAsset& result = *variant.result;
    const std::vector<const Product*> firstMissToNeed = firstMissNeedingEachNode(variant, credited);
    const std::vector<bool> isUsed = nodesUsedIn(plan);

    const bool explains = batch.options.explain;
    const auto lastCook = explains ? findTranscripts(variant.store, result.name) : std::nullopt;
    for (const PlanNode& node : plan.nodes) {
        const Product* miss = firstMissToNeed[node.index];
        std::optional<NodeRun> run = miss != nullptr ? batch.runOf(node) : std::nullopt;
        if (run) {
            if (explains) {
                run->reason = batch.options.force ? "--force was given" : whyCooked(node, *miss, lastCook);
            }
            credited.insert(node.key);
            result.cookedNodes.push_back(std::move(*run));
        } else if (isUsed[node.index] && !variant.hasFailed()) {
            result.reusedNodes.push_back(node.name);
        }
    }
}

bool showsStandardMaterial(const CookedAsset& asset, const std::string& name) {
    for (const runtime::StoredOutput& stored : asset.outputs) {
        for (const runtime::Material& material : stored.output.materials) {
            if (material.standard && material.name == name) {
                return true;
            }
        }
    }
    return false;
}

void listMissingMaterials(const Variant& variant) {
    for (const auto& [name, file] : variant.plan->missingMaterials) {
        if (showsStandardMaterial(*variant.result, name)) {
            variant.result->missingMaterials.push_back(file);
        }
    }
}

/// Keeps the transcripts of each asset's last published variant.
void recordLastTranscripts(const std::deque<Variant>& variants) {
    std::set<std::string> seen;
    std::vector<const Variant*> lastOfEachAsset;
    for (const Variant& variant : std::views::reverse(variants)) {
        if (variant.result->head && !seen.contains(variant.result->name)) {
            seen.insert(variant.result->name);
            lastOfEachAsset.push_back(&variant);
        }
    }
    parallelEach(lastOfEachAsset.size(), [&](std::size_t index) {
        const Variant& variant = *lastOfEachAsset[index];
        // A cache of hits may be read-only, and only `--explain` needs transcripts.
        graphs::Diagnostics ignored;
        outcomeOf(ignored,
                  [&] { recordTranscripts(variant.store, variant.result->name, transcriptsOf(*variant.plan)); });
    });
}

}  // namespace

void accountFor(const Batch& batch, const std::deque<Variant>& variants) {
    std::set<std::string> credited;
    for (const Variant& variant : variants) {
        listNodeRuns(batch, variant, credited);
        listMissingMaterials(variant);
    }
    recordLastTranscripts(variants);
}

void listNodesToCook(const Variant& variant) {
    std::set<std::string> names;
    for (const Product* product : variant.misses) {
        for (const PlanNode* node : product->nodes) {
            names.insert(node->name);
        }
    }
    for (const std::string& name : names) {
        variant.result->cookedNodes.push_back({name});
    }
}

}  // namespace kiln
