#include "eval/summary.h"

#include "eval/explain.h"

namespace kiln {
namespace {

/// The nodes that count as cooked by this variant, each with the first missed product that needed it.
std::map<const PlanNode*, const Product*> nodesCookedBy(const Batch& batch, const Variant& variant,
                                                        const std::set<std::string>& creditedKeys) {
    std::map<const PlanNode*, const Product*> productByNode;
    for (const Product* product : variant.misses()) {
        for (const PlanNode* node : product->nodes) {
            if (batch.hasRun(*node) && !creditedKeys.contains(node->key)) {
                productByNode.emplace(node, product);
            }
        }
    }
    return productByNode;
}

std::set<const PlanNode*> nodesUsedByProducts(const Plan& plan) {
    std::set<const PlanNode*> nodes;
    for (const Product& product : plan.products) {
        nodes.insert(product.nodes.begin(), product.nodes.end());
    }
    return nodes;
}

/// `creditedKeys` holds the keys of the nodes that earlier variants list as cooked, and gains this variant's.
void listCookedAndReusedNodes(const Batch& batch, const Variant& variant, std::set<std::string>& creditedKeys) {
    CookedAsset& result = variant.result();
    std::optional<Transcripts> lastCook;
    if (batch.options.explain) {
        lastCook = findTranscripts(variant.store(), result.name);
    }

    const std::map<const PlanNode*, const Product*> cookedFor = nodesCookedBy(batch, variant, creditedKeys);
    const std::set<const PlanNode*> usedNodes = nodesUsedByProducts(variant.plan());
    for (const PlanNode& node : variant.plan().nodes) {
        if (!cookedFor.contains(&node)) {
            if (usedNodes.contains(&node) && result.outcome == CookedAsset::Outcome::Cooked) {
                result.reusedNodes.push_back(node.name);
            }
            continue;
        }

        creditedKeys.insert(node.key);
        result.cookedNodes.push_back(node.name);
        if (!batch.options.explain) {
            continue;
        }
        if (batch.options.force) {
            result.reasons.push_back({node.name, "--force was given"});
        } else {
            result.reasons.push_back({node.name, whyCooked(node, *cookedFor.at(&node), lastCook)});
        }
    }
}

bool usesGreyMaterialNamed(const CookedAsset& result, const std::string& name) {
    for (const runtime::StoredOutput& stored : result.outputs) {
        for (const runtime::Material& material : stored.output.materials) {
            if (material.standard && material.name == name) {
                return true;
            }
        }
    }
    return false;
}

/// A plan knows the missing materials that its outputs may use. Only those that they do use are listed.
void listMissingMaterials(const Plan& plan, CookedAsset& result) {
    for (const Plan::MissingMaterial& missing : plan.missingMaterials) {
        if (usesGreyMaterialNamed(result, missing.name)) {
            result.missingMaterials.push_back(missing.file);
        }
    }
}

}  // namespace

void summariseVariants(const Batch& batch, const std::deque<Variant>& variants) {
    std::set<std::string> creditedKeys;
    for (const Variant& variant : variants) {
        listCookedAndReusedNodes(batch, variant, creditedKeys);
        listMissingMaterials(variant.plan(), variant.result());
    }
}

void recordLastCooks(const std::deque<Variant>& variants) {
    std::map<std::string, const Variant*> lastVariantByAsset;
    for (const Variant& variant : variants) {
        if (variant.result().outcome == CookedAsset::Outcome::Cooked) {
            lastVariantByAsset[variant.result().name] = &variant;
        }
    }

    for (const auto& [asset, variant] : lastVariantByAsset) {
        // A failure is ignored: only --explain needs the transcripts, and a cache of hits may be read-only.
        graphs::Diagnostics ignored;
        const Variant& last = *variant;
        outcomeOf(ignored, [&] { recordTranscripts(last.store(), last.result().name, transcriptsOf(last.plan())); });
    }
}

}  // namespace kiln
