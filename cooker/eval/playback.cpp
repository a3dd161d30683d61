#include "eval/playback.h"

#include "cache/stored_value.h"

namespace kiln {
namespace {

std::vector<Value> staticValuesOf(const Plan& plan, const BakeInputs& inputs) {
    std::vector<Value> values(plan.nodes.size());
    for (const auto& [index, job] : inputs.staticJobs) {
        values[index] = job->value;
    }
    return values;
}

/// The frames that a product shows spare the most work when they are found again, and then those of simulations.
int worthOfKeeping(const PlanNode& node, const BakeGroup& group) {
    for (const Product* product : group) {
        if (product->from == &node) {
            return 2;
        }
    }
    return node.isStateful() ? 1 : 0;
}

}  // namespace

Playback::Playback(Batch& batch, const Variant& variant, const BakeGroup& group, const BakeInputs& inputs)
    : batch_(&batch),
      variant_(&variant),
      inputs_(&inputs),
      player_(inputs.played, staticValuesOf(*variant.plan, inputs), variant.plan->timeline, batch) {
    for (const BakeInputs::Replayed& replayed : inputs.replayed) {
        Replay& replay = replays_.emplace_back(Replay{replayed.node, replayed.source.kept});
        if (replayed.source.stored) {
            replay.storedFrames = framesIn(replayed.source.stored->bytes);
        }
    }
    for (const PlanNode* node : inputs.played) {
        const bool isSimulation = node->isStateful();
        if (isSimulation && node->type->isStored) {
            storedRecordings_.try_emplace(node, variant.store);
        }
    }
    chooseKeptRecordings(group);
}

void Playback::chooseKeptRecordings(const BakeGroup& group) {
    for (const int worth : {2, 1, 0}) {
        for (const PlanNode* node : inputs_->played) {
            const std::uint64_t budget = batch_->keptBytesFor(*node);
            if (budget > 0 && worthOfKeeping(*node, group) == worth) {
                keptRecordings_.push_back({node});
                keptBudget_ = std::max(keptBudget_, budget);
            }
        }
    }
}

void Playback::advanceTo(std::uint32_t frame) {
    for (const Replay& replay : replays_) {
        if (replay.kept) {
            player_.setValue(*replay.node, replay.kept->frames.at(frame));
        } else {
            player_.setValue(*replay.node, decodeValue(replay.storedFrames.at(frame)));
        }
    }
    player_.advanceTo(frame);

    for (const PlanNode* node : inputs_->played) {
        batch_->noteValue(*node, frame, valueOf(*node));
    }
    for (auto& [node, recording] : storedRecordings_) {
        recordFrame(recording, valueOf(*node));
    }
    keepFrames();
}

void Playback::keepFrames() {
    std::erase_if(keptRecordings_,
                  [this](const KeptRecording& recording) { return !canBeKept(valueOf(*recording.node)); });

    std::uint64_t totalBytes = 0;
    for (KeptRecording& recording : keptRecordings_) {
        const Value& value = valueOf(*recording.node);
        recording.frames.push_back(value);
        recording.bytes += value.bytes();
        totalBytes += recording.bytes;
    }
    while (totalBytes > keptBudget_) {
        totalBytes -= keptRecordings_.back().bytes;
        keptRecordings_.pop_back();
    }
}

void Playback::finish() {
    for (const PlanNode* node : inputs_->played) {
        batch_->noteFinished(*node);
    }
    for (auto& [node, recording] : storedRecordings_) {
        const Blob stored = recording.finish();
        recordStep(variant_->store, variant_->storedKeyOf(*node), stored, batch_->warningsLeadingTo(*node));
    }
    for (KeptRecording& recording : keptRecordings_) {
        batch_->keep(*recording.node, variant_->plan->timeline, std::move(recording.frames));
    }
}

}  // namespace kiln
