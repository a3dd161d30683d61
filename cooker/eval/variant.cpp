// The part of `Variant` that finds products and stored values in the cache.
#include "eval/variant.h"

#include <algorithm>

#include "cache/stored_value.h"

namespace kiln {

Variant::Variant(Batch& batch, std::unique_ptr<const Plan> plan, CookedAsset& result)
    : batch_(&batch), plan_(std::move(plan)), result_(&result), store_(result.cache) {}

void Variant::lookUp() {
    lookUpProducts();
    if (batch_->options.force) {
        return;
    }

    for (const Product* product : misses_) {
        for (const PlanNode* node : product->nodes) {
            lookUpStoredValue(*node);
        }
    }
}

void Variant::lookUpProducts() {
    misses_.clear();
    std::set<const Product*> wanted(plan_->outputs.begin(), plan_->outputs.end());

    // A texture is wanted only if a product that uses it is missed, so the walk goes backwards through the plan.
    for (std::size_t remaining = plan_->products.size(); remaining > 0; --remaining) {
        const Product* product = &plan_->products[remaining - 1];
        if (!wanted.contains(product) || hits_.contains(product)) {
            continue;
        }

        std::optional<Baked> hit;
        if (!batch_->options.force) {
            hit = findBaked(store_, product->key);
        }

        if (hit) {
            hits_[product] = std::move(*hit);
        } else {
            misses_.insert(misses_.begin(), product);
            const std::vector<const Product*> textures = product->allTextures();
            wanted.insert(textures.begin(), textures.end());
        }
    }
}

void Variant::lookUpStoredValue(const PlanNode& node) {
    if (storedValues_.contains(&node) || !canUseStoredValue(node)) {
        return;
    }
    const std::optional<StoredStep> stored = findStep(store_, storedKeyOf(node));
    if (!stored) {
        return;
    }

    storedValues_[&node] = stored->file;
    for (const Warning& warning : stored->warnings) {
        batch_->noteWarning(warning);
    }
}

bool Variant::canUseStoredValue(const PlanNode& node) const {
    if (!node.type->isStored) {
        return false;
    }
    if (!node.animated) {
        return true;
    }
    if (!node.isStateful()) {
        return false;
    }

    // A simulation's recording holds only its own value, and only in the frames of the timeline. That is too little
    // for another simulation, and for a node that picks one of the other results.
    for (const PlanNode* reader : nodesDownstreamOf(node)) {
        if (reader->isStateful() || reader->type == &resultPicker()) {
            return false;
        }
    }
    return true;
}

std::set<const PlanNode*> Variant::nodesDownstreamOf(const PlanNode& node) const {
    std::set<const PlanNode*> downstream;
    for (const Product* product : misses_) {
        for (const PlanNode* reader : product->nodes) {
            for (const PlanNode* upstream : reader->upstream) {
                if (upstream == &node || downstream.contains(upstream)) {
                    downstream.insert(reader);
                }
            }
        }
    }
    return downstream;
}

std::string Variant::storedKeyOf(const PlanNode& node) const {
    const std::uint32_t recordedFrames = node.animated ? plan_->timeline.frames : 0;
    return sha256(std::string(storedValueHeader) + node.key + std::to_string(recordedFrames));
}

void Variant::recordValue(const PlanNode& node, const Blob& value) const {
    const std::vector<const PlanNode*> nodeAndUpstream = nodesLeadingTo({&node});
    recordStep(store_, storedKeyOf(node), value, batch_->warningsOf(nodeAndUpstream));
}

bool Variant::isOutput(const Product* product) const {
    return std::ranges::find(plan_->outputs, product) != plan_->outputs.end();
}

std::vector<std::string> Variant::missedOutputKeys() const {
    std::vector<std::string> keys;
    for (const Product* product : misses_) {
        if (isOutput(product)) {
            keys.push_back(product->key);
        }
    }
    return keys;
}

std::vector<std::string> Variant::missedIntermediateKeys() const {
    std::vector<std::string> keys;
    for (const Product* product : misses_) {
        if (!isOutput(product)) {
            keys.push_back(product->key);
        }
        for (const PlanNode* node : product->nodes) {
            if (node->type->isStored && !node->animated && !storedValues_.contains(node)) {
                keys.push_back(storedKeyOf(*node));
            }
        }
    }
    return keys;
}

std::vector<std::string> Variant::recordedKeys() const {
    std::vector<std::string> keys = missedIntermediateKeys();
    for (const Product* output : plan_->outputs) {
        keys.push_back(output->key);
    }
    return keys;
}

}  // namespace kiln
