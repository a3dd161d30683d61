#include "eval/variant.h"

#include <ranges>

#include "cache/stored_value.h"

namespace kiln {

void Variant::lookUp(bool ignoreCache) {
    misses.clear();
    std::set<const Product*> wanted(plan->outputs.begin(), plan->outputs.end());

    // Textures stand before the products that need them, so the walk goes backwards.
    for (const Product& product : std::views::reverse(plan->products)) {
        if (!wanted.contains(&product) || hits.contains(&product)) {
            continue;
        }
        std::optional<Baked> hit = ignoreCache ? std::nullopt : findBaked(store, product.key);
        if (hit) {
            hits[&product] = std::move(*hit);
            continue;
        }
        misses.push_back(&product);
        for (const Product* texture : product.allTextures()) {
            wanted.insert(texture);
        }
    }
    std::reverse(misses.begin(), misses.end());
}

std::vector<BakeGroup> Variant::missedGroups() const {
    std::vector<BakeGroup> groups;
    BakeGroup sequences;
    for (const Product* product : misses) {
        if (product->from->animated) {
            sequences.push_back(product);
        } else {
            groups.push_back({product});
        }
    }
    if (!sequences.empty()) {
        groups.push_back(std::move(sequences));
    }
    return groups;
}

std::string Variant::jobKeyOf(const BakeGroup& group) const {
    std::string key = store.root().string();
    for (const Product* product : group) {
        key += product->key;
    }
    return key;
}

std::string Variant::storedKeyOf(const PlanNode& node) const {
    const std::uint32_t frames = node.animated ? plan->timeline.frames : 0;
    return sha256(std::string(storedValueHeader) + node.key + std::to_string(frames));
}

bool Variant::runStep(const std::function<void()>& step) const {
    const CookedAsset::Outcome outcome = outcomeOf(result->diagnostics, step);
    result->outcome = std::max(result->outcome, outcome);
    return !hasFailed();
}

}  // namespace kiln
