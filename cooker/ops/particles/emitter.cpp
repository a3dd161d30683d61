#include "ops/particles/emitter.h"

#include <algorithm>
#include <cmath>
#include <compare>

#include "math/random.h"
#include "ops/particles/time_slack.h"

namespace kiln {
namespace {

/// The integral of an emitter's rate over one step. The rate is steady from `begins` to `ends`, and 0 outside.
struct EmissionIntegral {
    double begins;
    double ends;
    double rate;
    double before;  ///< The integral at `begins`.
    double after;   ///< The integral at `ends`.

    double valueAt(double time) const {
        if (time >= ends) {
            return after;
        }
        return before + rate * std::max(time - begins, 0.0);
    }

    double timeOf(double value) const { return begins + (value - before) / rate; }
};

struct ScheduledBirth {
    double time;
    std::uint32_t parentRow;

    auto operator<=>(const ScheduledBirth&) const = default;
};

Births birthsInOrder(std::vector<ScheduledBirth> schedule) {
    std::sort(schedule.begin(), schedule.end());
    Births births;
    for (const ScheduledBirth& birth : schedule) {
        births.times.push_back(birth.time);
        births.places.push_back(placeOnParent(birth.parentRow));
    }
    return births;
}

}  // namespace

std::vector<double> Emitter::birthsUntil(double until, double rate) {
    constexpr double floatPrecision = 1.2e-7;
    constexpr double longestDuration = 1e6;
    constexpr double bytesPerParticle = 100;
    if (until + particleTimeSlack < start_ || lastTime_ >= end_) {
        return {};
    }
    if (rate != rate_) {
        integralAtRateChange_ += rate_ * (lastTime_ - rateChangeTime_);
        rateChangeTime_ = lastTime_;
        rate_ = rate;
    }

    // The duration was given as a float, in which 1/60 is slightly longer than a frame.
    const double endSlack = particleTimeSlack + std::min(end_ - start_, longestDuration) * floatPrecision;
    const bool reachesEnd = until + endSlack >= end_;
    lastTime_ = reachesEnd ? end_ : std::max(until, start_);

    // A birth that falls on `until` counts, and one that falls on the end does not.
    const double slack = reachesEnd ? -endSlack : particleTimeSlack;
    const double integral = integralAtRateChange_ + rate * (lastTime_ - rateChangeTime_ + slack);
    double dueCount = 0;
    if (rate > 0) {
        dueCount = std::floor(integral) + 1 - static_cast<double>(bornCount_);
    }
    expectMemory(dueCount * bytesPerParticle);

    std::vector<double> births(static_cast<std::size_t>(std::max(dueCount, 0.0)));
    for (double& birth : births) {
        const double sinceRateChange = (static_cast<double>(bornCount_) - integralAtRateChange_) / rate;
        birth = std::min(rateChangeTime_ + sinceRateChange, until);
        ++bornCount_;
    }
    return births;
}

std::optional<double> EachEmitter::burstTime(const ParticleSource::Parent& parent, double from, double to,
                                             bool isEvent) const {
    if (settings_.burst == 0) {
        return std::nullopt;
    }

    const double start = settings_.start;
    if (catchesUp_ && !isEvent && parent.appears <= start + parentTimeSlack) {
        if (to + parentTimeSlack >= start && parent.leaves > start) {
            return start;
        }
        return std::nullopt;
    }

    const bool appearsAtWrap = settings_.wrapsAt && parent.appears + parentTimeSlack >= *settings_.wrapsAt;
    const double timeInLoop = appearsAtWrap ? settings_.wrapsTo : parent.appears;
    const bool appearsInStep = parent.appears > from && parent.appears <= to;
    const bool isEmitting = timeInLoop + parentTimeSlack >= start && timeInLoop < settings_.end;
    if (appearsInStep && isEmitting) {
        return parent.appears;
    }
    return std::nullopt;
}

Births EachEmitter::birthsIn(double from, double to, double rate, const ParticleSource& source) {
    constexpr double bytesPerParticle = 200;
    const double begins = std::max(from, settings_.start);
    const double ends = std::min(to, settings_.end);
    const EmissionIntegral integral{.begins = begins,
                                    .ends = ends,
                                    .rate = rate,
                                    .before = rateIntegral_,
                                    .after = rateIntegral_ + rate * std::max(ends - begins, 0.0)};
    rateIntegral_ = integral.after;

    std::vector<ScheduledBirth> schedule;
    for (std::uint32_t row = 0; row < source.parents().size(); ++row) {
        const ParticleSource::Parent& parent = source.parents()[row];
        const double phase = Random(settings_.seed, parent.id).unit(0);
        const double countBefore = std::floor(integral.valueAt(parent.appears) + phase);
        const double countAfter = std::floor(integral.valueAt(parent.leaves) + phase);
        const double steadyCount = std::max(countAfter - countBefore, 0.0);
        const std::optional<double> burst = burstTime(parent, from, to, source.isEvents());

        if (burst || steadyCount > 0) {
            const std::size_t burstCount = burst ? settings_.burst : 0;
            const double total = static_cast<double>(schedule.size() + burstCount) + steadyCount;
            expectMemory(total * bytesPerParticle);
        }
        if (burst) {
            schedule.insert(schedule.end(), settings_.burst, {*burst, row});
        }
        for (std::size_t number = 1; number <= static_cast<std::size_t>(steadyCount); ++number) {
            const double time = integral.timeOf(countBefore + static_cast<double>(number) - phase);
            schedule.push_back({std::min(time, to), row});
        }
    }

    const bool isBeforeStart = to + parentTimeSlack < settings_.start;
    if (!isBeforeStart) {
        catchesUp_ = false;
    }
    return birthsInOrder(std::move(schedule));
}

}  // namespace kiln
