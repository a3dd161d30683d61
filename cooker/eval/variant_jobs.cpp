// The part of `Variant` that turns missed products into jobs, and publishes the asset when those are done.
#include <algorithm>
#include <chrono>

#include "cache/stored_value.h"
#include "eval/inputs.h"
#include "eval/variant.h"
#include "runtime/bytes.h"

namespace kiln {
namespace {

/// A stored warning names no line. This places it at its node, or else at its level of detail, or else at the output.
graphs::Diagnostic locateStoredWarning(const Warning& warning, const Product& product) {
    graphs::Diagnostic diagnostic{
        .severity = graphs::Severity::Warning,
        .location = product.settings.location,
        .message = warning.message,
        .suggestion = warning.suggestion,
    };

    for (const PlanNode* node : product.nodes) {
        if (node->key == warning.nodeKey) {
            diagnostic.location = node->location;
            diagnostic.node = node->name;
            return diagnostic;
        }
    }

    const std::vector<LodSetting>& lods = product.settings.lods;
    const auto level = static_cast<std::size_t>(warning.level);
    if (level > 0 && level <= lods.size()) {
        diagnostic.location = lods[level - 1].location;
    }
    return diagnostic;
}

}  // namespace

std::vector<ProductGroup> Variant::missedGroups() const {
    std::vector<ProductGroup> groups;
    ProductGroup sequences;
    for (const Product* product : misses_) {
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

// A bake writes into one cache, so only variants with the same cache can share it.
std::string Variant::jobKeyOf(const ProductGroup& group) const {
    std::string key = store_.root().string();
    for (const Product* product : group) {
        key += product->key;
    }
    return key;
}

std::map<std::string, std::size_t> Variant::stepsByJobKey() const {
    std::map<std::string, std::size_t> steps;
    for (const ProductGroup& group : missedGroups()) {
        steps[jobKeyOf(group)] = group.front()->frameCount();
    }

    // An animated node takes no steps of its own, because it runs within the frames of a bake.
    for (const Product* product : misses_) {
        for (const PlanNode* node : product->nodes) {
            const std::size_t nodeSteps = node->animated ? 0 : 1;
            steps[node->key] = nodeSteps;
        }
    }
    return steps;
}

std::vector<JobPtr> Variant::startStaticNodes(const std::vector<const Product*>& products) {
    std::vector<JobPtr> nodeJobs(plan_->nodes.size());
    std::vector<bool> isNeeded(plan_->nodes.size());
    for (const Product* product : products) {
        isNeeded[product->from->index] = true;
    }

    // The need spreads upstream, and stops at a node whose value is stored or comes from another variant's job.
    for (std::size_t remaining = plan_->nodes.size(); remaining > 0; --remaining) {
        const PlanNode& node = plan_->nodes[remaining - 1];
        if (!isNeeded[node.index]) {
            continue;
        }
        if (!node.animated) {
            nodeJobs[node.index] = batch_->board.find(node.key);
        }
        if (nodeJobs[node.index] || storedValues_.contains(&node)) {
            continue;
        }
        for (const PlanNode* upstream : node.upstream) {
            isNeeded[upstream->index] = true;
        }
    }

    for (const PlanNode& node : plan_->nodes) {
        if (isNeeded[node.index] && !node.animated && !nodeJobs[node.index]) {
            nodeJobs[node.index] = startStaticNode(node, nodeJobs);
        }
    }
    return nodeJobs;
}

JobPtr Variant::startStaticNode(const PlanNode& node, const std::vector<JobPtr>& nodeJobs) {
    std::vector<JobPtr> needs;
    JobsByNode upstreamJobs;
    if (!storedValues_.contains(&node)) {
        for (const PlanNode* upstream : node.upstream) {
            const JobPtr& upstreamJob = nodeJobs[upstream->index];
            needs.push_back(upstreamJob);
            upstreamJobs[upstream] = upstreamJob;
        }
    }

    auto work = [this, &node, upstreamJobs = std::move(upstreamJobs)](Job& job) {
        job.value = staticValueOf(node, upstreamJobs);
    };
    return batch_->board.submit(node.key, needs, std::move(work));
}

Value Variant::staticValueOf(const PlanNode& node, const JobsByNode& upstreamJobs) {
    batch_->countStep();
    if (storedValues_.contains(&node)) {
        Value stored;
        onBehalfOf(node, [&] { stored = decodeValue(storedValues_.at(&node).bytes); });
        return stored;
    }

    const Instant instant{
        .time = 0,
        .fps = plan_->timeline.fps,
        .valueOf = [&](const PlanNode& upstream) { return upstreamJobs.at(&upstream)->value; },
        .poll = [this] { batch_->throwIfStopped(); },
    };
    Value value = cookNode(node, instant, batch_->warningSink());
    batch_->traceValue(node, /*frame=*/0, value);
    batch_->noteRun(node);

    if (node.type->isStored) {
        const Blob blob = store_.put(encodeValue(value).bytes());
        recordValue(node, blob);
    }
    return value;
}

std::set<const PlanNode*> Variant::staticInputsOf(const ProductGroup& group) const {
    const PlanNode* bakedNode = group.front()->from;
    if (!bakedNode->animated) {
        return {bakedNode};
    }

    std::set<const PlanNode*> inputs;
    for (const PlanNode* node : animatedNodesOf(group)) {
        for (const PlanNode* upstream : node->upstream) {
            if (!upstream->animated) {
                inputs.insert(upstream);
            }
        }
    }
    return inputs;
}

JobPtr Variant::startBake(const ProductGroup& group, const std::vector<JobPtr>& nodeJobs, const BakeSlots& slots) {
    std::vector<JobPtr> needs;
    JobsByNode inputJobs;
    for (const PlanNode* input : staticInputsOf(group)) {
        const JobPtr& inputJob = nodeJobs[input->index];
        needs.push_back(inputJob);
        inputJobs[input] = inputJob;
    }
    for (const Product* product : group) {
        for (const Product* texture : product->allTextures()) {
            if (slots.contains(texture)) {
                needs.push_back(slots.at(texture).job);
            }
        }
    }

    auto work = [this, group, slots, inputJobs = std::move(inputJobs)](Job& job) {
        std::vector<Value> staticValues(plan_->nodes.size());
        for (const auto& [input, inputJob] : inputJobs) {
            staticValues[input->index] = inputJob->value;
        }
        job.baked = bake(group, std::move(staticValues), slots);
    };
    return batch_->board.submit(jobKeyOf(group), needs, std::move(work));
}

void Variant::assignSlots(BakeSlots& slots, const ProductGroup& group, const JobPtr& job) {
    for (std::size_t index = 0; index < group.size(); ++index) {
        slots[group[index]] = {.job = job, .indexInGroup = index};
    }
}

void Variant::start(const std::function<void()>& onFinished) {
    const auto startTime = std::chrono::steady_clock::now();
    const std::vector<ProductGroup> groups = missedGroups();

    // A group that another variant already bakes needs none of its nodes.
    BakeSlots slots;
    std::vector<const Product*> unsharedProducts;
    for (const ProductGroup& group : groups) {
        const JobPtr sharedBake = batch_->board.find(jobKeyOf(group));
        if (sharedBake) {
            assignSlots(slots, group, sharedBake);
        } else {
            unsharedProducts.insert(unsharedProducts.end(), group.begin(), group.end());
        }
    }

    const std::vector<JobPtr> nodeJobs = startStaticNodes(unsharedProducts);
    std::vector<JobPtr> bakeJobs;
    for (const ProductGroup& group : groups) {
        if (!slots.contains(group.front())) {
            const JobPtr ownBake = startBake(group, nodeJobs, slots);
            assignSlots(slots, group, ownBake);
        }
        bakeJobs.push_back(slots.at(group.front()).job);
    }

    auto finish = [this, slots, onFinished, startTime](Job&) {
        publish(slots);
        const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - startTime;
        result_->seconds = elapsed.count();
        onFinished();
    };
    batch_->board.submit(/*key=*/"", bakeJobs, std::move(finish), /*runsAfterFailure=*/true);
}

const Baked& Variant::bakedFor(const Product* product, const BakeSlots& slots) const {
    if (hits_.contains(product)) {
        return hits_.at(product);
    }

    const BakeSlot& slot = slots.at(product);
    if (slot.job->failure) {
        std::rethrow_exception(slot.job->failure);
    }
    return slot.job->baked.at(slot.indexInGroup);
}

void Variant::publish(const BakeSlots& slots) {
    CookedAsset& result = *result_;
    std::vector<runtime::StoredOutput> outputs;
    for (const Product* product : plan_->outputs) {
        const CookedAsset::Outcome outcome = outcomeOf(result.diagnostics, [&] {
            const Baked& baked = bakedFor(product, slots);
            outputs.push_back(baked.stored);
            for (const Warning& warning : baked.warnings) {
                result.diagnostics.add(locateStoredWarning(warning, *product));
            }
        });
        // The asset's outcome is the worst of those of its outputs.
        result.outcome = std::max(result.outcome, outcome);
    }

    if (result.outcome == CookedAsset::Outcome::Cooked) {
        result.outcome = outcomeOf(result.diagnostics, [&] { publishOutputs(std::move(outputs)); });
    }
}

// The manifest, the reference and the head are written in that order, so that a reader finds nothing half published.
void Variant::publishOutputs(std::vector<runtime::StoredOutput> outputs) {
    const runtime::Head& head = plan_->head;
    result_->manifest = store_.put(runtime::bytesOf(runtime::encodeManifest(outputs)));

    const runtime::Params params = toRuntime(plan_->params);
    const runtime::Reference reference{params, result_->manifest};
    store_.writeEntry(runtime::referencePath(head, params), encode(reference));
    store_.writeEntry(runtime::headPath(head.name), encode(head));

    result_->head = head;
    result_->outputs = std::move(outputs);
}

}  // namespace kiln
