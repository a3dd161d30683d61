#include "ops/particles/emitter.h"

#include <algorithm>
#include <cmath>

#include "math/random.h"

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

std::optional<double> EachEmitter::burstOf(const ParticleSource::Parent& parent, double from, double to,
                                           bool isEvent) const {
    constexpr double slack = 1e-7;
    const double start = settings_.start;
    if (catchesUp_ && !isEvent && parent.appears <= start + slack) {
        return to + slack >= start && parent.leaves > start ? std::optional(start) : std::nullopt;
    }
    const double inRound =
        settings_.wrapsAt && parent.appears + slack >= *settings_.wrapsAt ? settings_.wrapsTo : parent.appears;
    const bool isDue =
        parent.appears > from && parent.appears <= to && inRound + slack >= start && inRound < settings_.end;
    return isDue ? std::optional(parent.appears) : std::nullopt;
}

Births EachEmitter::birthsIn(double from, double to, double rate, const ParticleSource& source) {
    const double first = std::max(from, settings_.start);
    const double last = std::min(to, settings_.end);
    const double owedBefore = owed_;
    owed_ += rate * std::max(last - first, 0.0);
    const auto owedAt = [&](double time) {
        return time >= last ? owed_ : owedBefore + rate * std::max(time - first, 0.0);
    };
    std::vector<std::pair<double, std::uint32_t>> due;
    for (std::uint32_t row = 0; row < source.parents().size(); ++row) {
        const ParticleSource::Parent& parent = source.parents()[row];
        const double phase = Random(settings_.seed, parent.id).unit(0);
        const double born = std::floor(owedAt(parent.appears) + phase);
        const double owed = std::max(std::floor(owedAt(parent.leaves) + phase) - born, 0.0);
        const auto burstAt = settings_.burst > 0 ? burstOf(parent, from, to, source.isEvents()) : std::nullopt;
        if (burstAt || owed > 0) {
            expectMemory((static_cast<double>(due.size() + (burstAt ? settings_.burst : 0)) + owed) * 200);
        }
        due.insert(due.end(), burstAt ? settings_.burst : 0, {burstAt.value_or(0), row});
        for (std::size_t next = 1; next <= static_cast<std::size_t>(owed); ++next) {
            due.emplace_back(std::min(first + (born + static_cast<double>(next) - phase - owedBefore) / rate, to), row);
        }
    }
    catchesUp_ = catchesUp_ && to + 1e-7 < settings_.start;
    std::ranges::sort(due);
    Births births;
    for (const auto& [time, row] : due) {
        births.times.push_back(time);
        births.places.push_back({{row, row, row}});
    }
    return births;
}

}  // namespace kiln
