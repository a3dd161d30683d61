// Gives a bake the values of each frame. It replays the nodes whose frames were found, plays the others, and records
// those for later.
#pragma once

#include "eval/bake_job.h"

namespace kiln {

class Playback {
public:
    Playback(Batch& batch, const Variant& variant, const BakeGroup& group, const BakeInputs& inputs);

    /// Frames must come in order.
    void advanceTo(std::uint32_t frame);
    const Value& valueOf(const PlanNode& node) const { return player_.valueOf(node); }
    /// After the last frame, hands the recordings to the cache and to the kept values.
    void finish();

private:
    struct Replay {
        const PlanNode* node = nullptr;
        KeptValuePtr kept;
        std::vector<runtime::ByteSpan> storedFrames;  ///< Used where `kept` is null.
    };

    struct KeptRecording {
        const PlanNode* node = nullptr;
        std::vector<Value> frames;
        std::uint64_t bytes = 0;
    };

    void chooseKeptRecordings(const BakeGroup& group);
    void keepFrames();

    Batch* batch_;
    const Variant* variant_;
    const BakeInputs* inputs_;
    Player player_;
    std::vector<Replay> replays_;
    std::map<const PlanNode*, ObjectWriter> storedRecordings_;
    std::vector<KeptRecording> keptRecordings_;  ///< The last is the first to be given up when memory is short.
    std::uint64_t keptBudget_ = 0;
};

}  // namespace kiln
