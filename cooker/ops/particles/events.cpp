#include "ops/particles/events.h"

#include <numeric>

namespace kiln {

void Events::beginFrame(double time) {
    if (time > frameTime_ + 1e-9) {
        std::ranges::for_each(parts_,
                              [&](const Attributes& part) { firstId_ += static_cast<std::uint32_t>(part.size); });
        parts_.clear();
        frameTime_ = time;
    }
}

void Events::add(Attributes events, double now) {
    if (events.size > 0) {
        float* ago = events.columns.at("ago").editFloats();
        std::for_each(ago, ago + events.size, [&](float& own) { own += static_cast<float>(frameTime_ - now); });
        parts_.push_back(std::move(events));
    }
}

void Events::rewind(double period) {
    frameTime_ -= period;
    firstId_ = 0;
}

Attributes Events::points(Attributes none) const {
    none.create<1>("ago");
    Attributes all = parts_.empty() ? std::move(none) : concatenate(parts_);
    std::uint32_t* ids = all.createInts("id");
    std::iota(ids, ids + all.size, firstId_);
    return all;
}

}  // namespace kiln
