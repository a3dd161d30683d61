#include "eval/variant.h"

#include "bake/baker.h"
#include "cache/stored_value.h"
#include "eval/inputs.h"
#include "runtime/bytes.h"

namespace kiln {
namespace {

std::vector<const Product*> texturesOf(const Product& product) {
    std::vector<const Product*> all;
    for (const auto& [material, textures] : product.textures) {
        std::ranges::transform(textures, std::back_inserter(all), [](const auto& entry) { return entry.second; });
    }
    return all;
}

graphs::Diagnostic locate(const Warning& warning, const Product& product) {
    const auto node = std::ranges::find(product.nodes, warning.nodeKey, &PlanNode::key);
    const auto& lods = product.settings.lods;
    const auto level = static_cast<std::size_t>(warning.level);
    const graphs::Location& ofBake =
        level > 0 && level <= lods.size() ? lods[level - 1].location : product.settings.location;
    const bool ofNode = node != product.nodes.end();
    return {graphs::Severity::Warning, ofNode ? (*node)->location : ofBake, warning.message, warning.suggestion,
            ofNode ? (*node)->name : ""};
}

}  // namespace

std::vector<const PlanNode*> Variant::animatedNodesOf(const std::vector<const Product*>& group) const {
    std::vector<const PlanNode*> shown(group.size());
    std::ranges::transform(group, shown.begin(), &Product::from);
    return nodesLeadingTo(std::move(shown),
                          [&](const PlanNode& node) { return node.animated && !storedValues_.contains(&node); });
}

std::set<const PlanNode*> Variant::staticInputsOf(const std::vector<const Product*>& group) const {
    std::set<const PlanNode*> inputs{group.front()->from};
    for (const PlanNode* node : animatedNodesOf(group)) {
        inputs.insert(node->upstream.begin(), node->upstream.end());
    }
    std::erase_if(inputs, [](const PlanNode* node) { return node->animated; });
    return inputs;
}

std::string Variant::storedKeyOf(const PlanNode& node) const {
    return sha256(std::string(storedValueHeader) + node.key +
                  std::to_string(node.animated ? plan_->timeline.frames : 0));
}

void Variant::recordValue(const PlanNode& node, const Blob& value) const {
    recordStep(store_, storedKeyOf(node), value, batch_->warningsOf(nodesLeadingTo({&node})));
}

// A recording has only the frames of the timeline, and none of the node's other results.
bool Variant::mayBeStored(const PlanNode& node) const {
    if (!node.type->isStored || !node.animated) {
        return node.type->isStored;
    }
    std::set<const PlanNode*> downstream{&node};
    for (const Product* product : misses_) {
        for (const PlanNode* other : product->nodes) {
            if (std::ranges::any_of(other->upstream, [&](const PlanNode* read) { return downstream.contains(read); })) {
                downstream.insert(other);
            }
        }
    }
    return node.type->start != nullptr && std::ranges::none_of(downstream, [&](const PlanNode* other) {
               return other != &node && (other->type->start != nullptr || other->type == &resultPicker());
           });
}

void Variant::lookUp() {
    misses_.clear();
    std::set<const Product*> wanted(plan_->outputs.begin(), plan_->outputs.end());
    std::for_each(plan_->products.rbegin(), plan_->products.rend(), [&](const Product& product) {
        if (!wanted.contains(&product)) {
            return;
        }
        if (hits_.contains(&product)) {
            return;
        }
        if (auto hit = batch_->options.force ? std::nullopt : findBaked(store_, product.key)) {
            hits_[&product] = std::move(*hit);
        } else {
            misses_.insert(misses_.begin(), &product);
            std::ranges::copy(texturesOf(product), std::inserter(wanted, wanted.end()));
        }
    });
    for (const Product* product : batch_->options.force ? std::vector<const Product*>() : misses_) {
        for (const PlanNode* node : product->nodes) {
            if (const auto stored = !storedValues_.contains(node) && mayBeStored(*node)
                                        ? findStep(store_, storedKeyOf(*node))
                                        : std::nullopt) {
                storedValues_[node] = stored->file;
                std::ranges::for_each(stored->warnings, [&](const Warning& warning) { batch_->noteWarning(warning); });
            }
        }
    }
}

std::vector<std::string> Variant::missedKeys(bool ofOutputs) const {
    std::vector<std::string> keys;
    for (const Product* product : misses_) {
        if (ofOutputs == (std::ranges::find(plan_->outputs, product) != plan_->outputs.end())) {
            keys.push_back(product->key);
        }
        for (const PlanNode* node : product->nodes) {
            if (!ofOutputs && node->type->isStored && !node->animated && !storedValues_.contains(node)) {
                keys.push_back(storedKeyOf(*node));
            }
        }
    }
    return keys;
}

std::vector<std::string> Variant::recordedKeys() const {
    std::vector<std::string> keys = missedKeys(false);
    std::ranges::transform(plan_->outputs, std::back_inserter(keys), &Product::key);
    return keys;
}

std::vector<std::vector<const Product*>> Variant::missedGroups() const {
    std::vector<std::vector<const Product*>> groups;
    std::vector<const Product*> sequences;
    for (const Product* product : misses_) {
        (product->from->animated ? sequences : groups.emplace_back()).push_back(product);
    }
    if (!sequences.empty()) {
        groups.push_back(std::move(sequences));
    }
    return groups;
}

std::string Variant::keyOf(const std::vector<const Product*>& group) const {
    std::string key = store_.root().string();
    std::ranges::for_each(group, [&](const Product* product) { key += product->key; });
    return key;
}

std::map<std::string, std::size_t> Variant::jobKeys() const {
    std::map<std::string, std::size_t> keys;
    for (const auto& group : missedGroups()) {
        keys[keyOf(group)] = group.front()->settings.timeline.value_or(Timeline()).frames;
    }
    for (const Product* product : misses_) {
        for (const PlanNode* node : product->nodes) {
            keys[node->key] = node->animated ? 0 : 1;
        }
    }
    return keys;
}

std::vector<JobPtr> Variant::startStaticNodes(const std::vector<const Product*>& products) {
    std::vector<JobPtr> jobs(plan_->nodes.size());
    std::vector<bool> needed(jobs.size());
    std::ranges::for_each(products, [&](const Product* product) { needed[product->from->index] = true; });
    for (std::size_t index = jobs.size(); index-- > 0;) {
        const PlanNode& node = plan_->nodes[index];
        jobs[index] = needed[index] && !node.animated ? batch_->board.find(node.key) : nullptr;
        if (needed[index] && !jobs[index] && !storedValues_.contains(&node)) {
            std::ranges::for_each(node.upstream, [&](const PlanNode* read) { needed[read->index] = true; });
        }
    }
    for (const PlanNode& node : plan_->nodes) {
        if (!needed[node.index] || jobs[node.index] || node.animated) {
            continue;
        }
        std::vector<JobPtr> needs;
        std::map<const PlanNode*, JobPtr> reads;
        for (const PlanNode* read : storedValues_.contains(&node) ? std::vector<const PlanNode*>() : node.upstream) {
            needs.push_back(reads[read] = jobs[read->index]);
        }
        jobs[node.index] = batch_->board.submit(
            node.key, needs, [this, &node, reads = std::move(reads)](Job& job) { job.value = valueOf(node, reads); });
    }
    return jobs;
}

Value Variant::valueOf(const PlanNode& node, const std::map<const PlanNode*, JobPtr>& reads) {
    batch_->tick();
    Value value;
    if (storedValues_.contains(&node)) {
        onBehalfOf(node, [&] { value = decodeValue(storedValues_.at(&node).bytes); });
        return value;
    }
    value = cookNode(node,
                     {0, plan_->timeline.fps, [&](const PlanNode& read) { return reads.at(&read)->value; },
                      [this] { batch_->throwIfStopped(); }},
                     batch_->warningSink());
    batch_->noteValue(node, 0, value);
    batch_->noteRun(node);
    if (node.type->isStored) {
        recordValue(node, store_.put(encodeValue(value).bytes()));
    }
    return value;
}

JobPtr Variant::startBake(const std::vector<const Product*>& group, const std::vector<JobPtr>& nodeJobs,
                          const Jobs& products) {
    std::vector<JobPtr> needs;
    std::map<std::size_t, JobPtr> reads;
    for (const PlanNode* node : staticInputsOf(group)) {
        needs.push_back(reads[node->index] = nodeJobs[node->index]);
    }
    for (const Product* product : group) {
        for (const Product* texture : texturesOf(*product)) {
            if (products.contains(texture)) {
                needs.push_back(products.at(texture).first);
            }
        }
    }
    return batch_->board.submit(keyOf(group), needs, [this, group, products, reads = std::move(reads)](Job& job) {
        std::vector<Value> values(plan_->nodes.size());
        std::ranges::for_each(reads, [&](const auto& read) { values[read.first] = read.second->value; });
        job.baked = bake(group, std::move(values), products);
    });
}

const Baked& Variant::bakedFor(const Product* product, const Jobs& products) const {
    if (hits_.contains(product)) {
        return hits_.at(product);
    }
    const auto& [job, place] = products.at(product);
    if (job->failure) {
        std::rethrow_exception(job->failure);
    }
    return job->baked.at(place);
}

std::vector<Baked> Variant::bake(const std::vector<const Product*>& group, std::vector<Value> values,
                                 const Jobs& products) {
    std::deque<Baker> bakers;
    for (const Product* product : group) {
        MaterialSources materials = product->materials;
        for (const auto& [material, textures] : product->textures) {
            for (const auto& [key, texture] : textures) {
                materials.at(material).cookedImages[key] = bakedFor(texture, products).stored.output.levels.at(0).file;
            }
        }
        bakers.emplace_back(product->settings, std::move(materials), store_, !batch_->options.force);
    }
    const std::vector<const PlanNode*> animated = animatedNodesOf(group);
    const Timeline timeline = group.front()->settings.timeline.value_or(Timeline());
    Player player(animated, std::move(values), plan_->timeline, batch_->warningSink(),
                  [this] { batch_->throwIfStopped(); });
    std::map<const PlanNode*, std::vector<runtime::ByteSpan>> replays;
    std::map<const PlanNode*, ObjectWriter> recordings;
    for (const auto& [node, stored] : storedValues_) {
        if (node->animated && group.front()->from->animated) {
            replays[node] = framesIn(stored.bytes);
        }
    }
    for (const PlanNode* node : animated) {
        if (node->type->isStored && node->type->start != nullptr) {
            recordings.try_emplace(node, store_);
        }
    }
    const auto advanceTo = [&](std::uint32_t frame) {
        std::ranges::for_each(
            replays, [&](const auto& replay) { player.setValue(*replay.first, decodeValue(replay.second.at(frame))); });
        player.advanceTo(frame);
        std::ranges::for_each(animated,
                              [&](const PlanNode* node) { batch_->noteValue(*node, frame, player.valueOf(*node)); });
        std::ranges::for_each(
            recordings, [&](auto& recording) { recordFrame(recording.second, player.valueOf(*recording.first)); });
    };
    advanceTo(0);
    for (std::uint32_t frame = 0; frame < timeline.frames; ++frame) {
        batch_->tick();
        std::vector<Value> shown;
        std::ranges::transform(group, std::back_inserter(shown),
                               [&](const Product* product) { return player.valueOf(*product->from); });
        // The next frame is made while this one is written.
        parallelSteps(group.size() + (frame + 1 < timeline.frames ? 1 : 0),
                      [&](std::size_t at) { at < group.size() ? bakers[at].add(shown[at]) : advanceTo(frame + 1); });
    }
    std::ranges::for_each(animated, [&](const PlanNode* node) { batch_->noteRun(*node); });
    std::ranges::for_each(recordings,
                          [&](auto& recording) { recordValue(*recording.first, recording.second.finish()); });
    std::vector<Baked> results;
    for (const Product* product : group) {
        Baked& baked = results.emplace_back(bakers[results.size()].finish());
        std::ranges::copy(batch_->warningsOf(product->nodes), std::back_inserter(baked.warnings));
        recordBaked(store_, product->key, baked);
    }
    return results;
}

void Variant::start(const std::function<void()>& then) {
    const auto started = std::chrono::steady_clock::now();
    Jobs products;
    const auto groups = missedGroups();
    const auto assign = [&](const std::vector<const Product*>& group, const JobPtr& job) {
        for (std::size_t place = 0; place < group.size(); ++place) {
            products[group[place]] = {job, place};
        }
    };
    std::vector<const Product*> unshared;
    for (const auto& group : groups) {
        if (const JobPtr shared = batch_->board.find(keyOf(group))) {
            assign(group, shared);
        } else {
            unshared.insert(unshared.end(), group.begin(), group.end());
        }
    }
    const std::vector<JobPtr> nodeJobs = startStaticNodes(unshared);
    std::vector<JobPtr> bakes;
    for (const auto& group : groups) {
        if (!products.contains(group.front())) {
            assign(group, startBake(group, nodeJobs, products));
        }
        bakes.push_back(products.at(group.front()).first);
    }
    batch_->board.submit(
        "", bakes,
        [this, products, then, started](Job&) {
            publish(products);
            result_->seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
            then();
        },
        true);
}

void Variant::publish(const Jobs& products) {
    CookedAsset& result = *result_;
    std::vector<runtime::StoredOutput> outputs;
    for (const Product* product : plan_->outputs) {
        result.outcome = std::max(result.outcome, outcomeOf(result.diagnostics, [&] {
                                      const Baked& baked = bakedFor(product, products);
                                      outputs.push_back(baked.stored);
                                      std::ranges::for_each(baked.warnings, [&](const Warning& warning) {
                                          result.diagnostics.add(locate(warning, *product));
                                      });
                                  }));
    }
    if (result.outcome != CookedAsset::Outcome::Cooked) {
        return;
    }
    result.outcome = outcomeOf(result.diagnostics, [&] {
        result.manifest = store_.put(runtime::bytesOf(runtime::encodeManifest(outputs)));
        const runtime::Params params = toRuntime(plan_->params);
        store_.writeEntry(runtime::referencePath(plan_->head, params),
                          encode(runtime::Reference{params, result.manifest}));
        store_.writeEntry(runtime::headPath(plan_->head.name), encode(plan_->head));
        result.head = plan_->head;
        result.outputs = std::move(outputs);
    });
}

}  // namespace kiln
