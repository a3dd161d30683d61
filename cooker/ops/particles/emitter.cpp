#include "ops/particles/emitter.h"

#include <algorithm>
#include <cmath>

#include "values/array.h"

namespace kiln {

std::vector<double> Emitter::birthsUntil(double until, double rate) {
    constexpr double slack = 1e-9;
    if (until + slack < start_ || lastTime_ >= end_) {
        return {};
    }
    if (rate != rate_) {
        owedThen_ += rate_ * (lastTime_ - rateSince_);
        rateSince_ = lastTime_;
        rate_ = rate;
    }
    // The duration is a float, so 1/60 is a hair longer than a frame.
    const double endSlack = slack + std::min(end_ - start_, 1e6) * 1.2e-7;
    const bool ends = until + endSlack >= end_;
    lastTime_ = ends ? end_ : std::max(until, start_);
    // A birth that falls on `until` counts, and one that falls on the end does not.
    const double owed = owedThen_ + rate * (lastTime_ - rateSince_ + (ends ? -endSlack : slack));
    const double due = rate > 0 ? std::floor(owed) + 1 - static_cast<double>(born_) : 0;
    expectMemory(due * 100);
    std::vector<double> births(static_cast<std::size_t>(std::max(due, 0.0)));
    std::ranges::generate(
        births, [&] { return std::min(rateSince_ + (static_cast<double>(born_++) - owedThen_) / rate, until); });
    return births;
}

}  // namespace kiln
