// The part of `Variant` that plays a group of products frame by frame, and bakes each frame.
#include <deque>

#include "bake/baker.h"
#include "cache/stored_value.h"
#include "eval/variant.h"
#include "math/parallel.h"
#include "runtime/bytes.h"

namespace kiln {
namespace {

/// All that gives a group's animated nodes their values in each frame.
struct GroupPlayback {
    std::vector<const PlanNode*> playedNodes;
    Player player;
    /// The bytes of each frame of the simulations that were found in the cache, and so are not played.
    std::map<const PlanNode*, std::vector<runtime::ByteSpan>> replays;
    /// The expensive simulations that are played, and stored as they go.
    std::map<const PlanNode*, ObjectWriter> recordings;
};

void advanceGroupPlayback(GroupPlayback& playback, std::uint32_t frame, const Batch& batch) {
    Player& player = playback.player;
    for (const auto& [node, frames] : playback.replays) {
        player.setValue(*node, decodeValue(frames.at(frame)));
    }

    player.advanceTo(frame);

    for (const PlanNode* node : playback.playedNodes) {
        batch.traceValue(*node, frame, player.valueOf(*node));
    }
    for (auto& [node, recording] : playback.recordings) {
        recordFrame(recording, player.valueOf(*node));
    }
}

/// `bakers` has one baker for each product of the group.
void bakeGroupFrames(const ProductGroup& group, GroupPlayback& playback, std::deque<Baker>& bakers, Batch& batch) {
    const std::uint32_t frameCount = group.front()->frameCount();
    advanceGroupPlayback(playback, /*frame=*/0, batch);

    for (std::uint32_t frame = 0; frame < frameCount; ++frame) {
        batch.countStep();
        std::vector<Value> values;
        values.reserve(group.size());
        for (const Product* product : group) {
            values.push_back(playback.player.valueOf(*product->from));
        }

        // There is a step for each baker, and one more that makes the next frame while this one is written.
        const bool isLastFrame = frame + 1 == frameCount;
        const std::size_t stepCount = isLastFrame ? group.size() : group.size() + 1;
        parallelSteps(stepCount, [&](std::size_t step) {
            if (step < group.size()) {
                bakers[step].add(values[step]);
            } else {
                advanceGroupPlayback(playback, frame + 1, batch);
            }
        });
    }
}

}  // namespace

std::vector<const PlanNode*> Variant::animatedNodesOf(const ProductGroup& group) const {
    std::vector<const PlanNode*> bakedNodes;
    bakedNodes.reserve(group.size());
    for (const Product* product : group) {
        bakedNodes.push_back(product->from);
    }

    const auto mustBePlayed = [this](const PlanNode& node) { return node.animated && !storedValues_.contains(&node); };
    return nodesLeadingTo(std::move(bakedNodes), mustBePlayed);
}

MaterialSources Variant::materialsWithCookedTextures(const Product& product, const BakeSlots& slots) const {
    MaterialSources materials = product.materials;
    for (const auto& [material, textures] : product.textures) {
        for (const auto& [textureKey, texture] : textures) {
            const runtime::Output& image = bakedFor(texture, slots).stored.output;
            materials.at(material).cookedImages[textureKey] = image.levels.at(0).file;
        }
    }
    return materials;
}

std::vector<Baked> Variant::bake(const ProductGroup& group, std::vector<Value> staticValues, const BakeSlots& slots) {
    const bool reusesStoredSteps = !batch_->options.force;
    std::deque<Baker> bakers;
    for (const Product* product : group) {
        bakers.emplace_back(product->settings, materialsWithCookedTextures(*product, slots), store_, reusesStoredSteps);
    }

    const std::vector<const PlanNode*> playedNodes = animatedNodesOf(group);
    const auto poll = [this] { batch_->throwIfStopped(); };
    GroupPlayback playback{
        .playedNodes = playedNodes,
        .player = Player(playedNodes, std::move(staticValues), plan_->timeline, batch_->warningSink(), poll),
    };
    const bool isSequence = group.front()->from->animated;
    for (const auto& [node, stored] : storedValues_) {
        if (isSequence && node->animated) {
            playback.replays[node] = framesIn(stored.bytes);
        }
    }
    for (const PlanNode* node : playedNodes) {
        if (node->type->isStored && node->isStateful()) {
            playback.recordings.try_emplace(node, store_);
        }
    }

    bakeGroupFrames(group, playback, bakers, *batch_);

    for (const PlanNode* node : playedNodes) {
        batch_->noteRun(*node);
    }
    for (auto& [node, recording] : playback.recordings) {
        recordValue(*node, recording.finish());
    }

    std::vector<Baked> results;
    for (std::size_t index = 0; index < group.size(); ++index) {
        const Product& product = *group[index];
        Baked baked = bakers[index].finish();
        const std::vector<Warning> nodeWarnings = batch_->warningsOf(product.nodes);
        baked.warnings.insert(baked.warnings.end(), nodeWarnings.begin(), nodeWarnings.end());
        recordBaked(store_, product.key, baked);
        results.push_back(std::move(baked));
    }
    return results;
}

}  // namespace kiln
