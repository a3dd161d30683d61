#include "eval/value_sources.h"

#include <ranges>

namespace kiln {
namespace {

/// What the nodes that will run ask of an animated node that they read.
struct Demands {
    /// A simulation reads it between frames and before the first, which no recording of the frames can answer.
    bool anyTime = false;
    /// One of its other results is read, which a recording in the cache does not hold.
    bool otherResults = false;
};

std::optional<runtime::FileBytes> findStoredValue(Batch& batch, const Variant& variant, const PlanNode& node,
                                                  const Demands& demands) {
    const bool isRecorded = node.isStateful() && !demands.otherResults;
    if (batch.options.force || !node.type->isStored || (node.animated && !isRecorded)) {
        return std::nullopt;
    }
    const std::optional<StoredStep> step = findStep(variant.store, variant.storedKeyOf(node));
    if (!step) {
        return std::nullopt;
    }
    batch.repeatWarnings(step->warnings);
    return step->file;
}

ValueSource findValueSource(Batch& batch, const Variant& variant, const PlanNode& node, const Demands& demands) {
    ValueSource source{.isNeeded = true};
    if (node.animated && demands.anyTime) {
        return source;
    }
    if (!node.animated) {
        source.job = batch.board.find(node.key);
    }
    if (source.job) {
        return source;
    }
    source.kept = batch.findKept(node, variant.plan->timeline);
    if (source.kept) {
        batch.repeatWarnings(source.kept->warnings);
        return source;
    }
    source.stored = findStoredValue(batch, variant, node, demands);
    return source;
}

}  // namespace

ValueSources findValueSources(Batch& batch, const Variant& variant, std::span<const Product* const> products) {
    const std::deque<PlanNode>& nodes = variant.plan->nodes;
    ValueSources sources(nodes.size());
    std::vector<Demands> demands(nodes.size());
    for (const Product* product : products) {
        sources[product->from->index].isNeeded = true;
    }

    // A node stands after those that it reads, so all that read it have been decided by the time it is reached.
    for (const PlanNode& node : std::views::reverse(nodes)) {
        ValueSource& source = sources[node.index];
        if (source.isNeeded) {
            source = findValueSource(batch, variant, node, demands[node.index]);
        }
        if (!source.mustRun()) {
            continue;
        }
        const bool readsAtAnyTime = node.isStateful() || demands[node.index].anyTime;
        const bool picksResult = node.type->spec.kind == graphs::NodeKind::Result;
        for (const PlanNode* read : node.upstream) {
            sources[read->index].isNeeded = true;
            demands[read->index].anyTime |= readsAtAnyTime;
            demands[read->index].otherResults |= picksResult;
        }
    }
    return sources;
}

}  // namespace kiln
