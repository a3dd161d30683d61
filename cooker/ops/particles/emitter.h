// Decides when particles are born.
#pragma once

#include "ops/particles/source.h"

namespace kiln {

/// Emits at a rate: particle k is born at the moment when the rate's integral reaches k.
class Emitter {
public:
    Emitter(double start, double duration) : start_(start), end_(start + duration), lastTime_(start) {}

    /// Returns the moments of birth up to and including `until`. `rate` has held since the last call.
    std::vector<double> birthsUntil(double until, double rate);

private:
    double start_;
    double end_;
    double lastTime_;
    // The integral is taken from where the rate last changed, so a steady rate gathers no rounding error.
    double rate_ = 0;
    double rateChangeTime_ = 0;
    double integralAtRateChange_ = 0;
    std::uint64_t bornCount_ = 0;
};

/// Emits from every parent of a source on its own: a burst when the parent appears, and a rate while it lasts.
/// Each parent has a random phase, so that they do not all give birth together.
class EachEmitter {
public:
    struct Settings {
        double start = 0;
        double end = 0;
        std::size_t burst = 0;
        std::int32_t seed = 0;
        bool catchesUp = true;          ///< Parents that appeared before `start` burst at `start`.
        std::optional<double> wrapsAt;  ///< The end of a loop, which is the same moment as `wrapsTo`.
        double wrapsTo = 0;
    };

    explicit EachEmitter(const Settings& settings) : settings_(settings), catchesUp_(settings.catchesUp) {}

    /// Returns the births after `from`, up to and including `to`.
    Births birthsIn(double from, double to, double rate, const ParticleSource& source);

private:
    /// When the parent bursts, if it does so between `from` and `to`.
    std::optional<double> burstTime(const ParticleSource::Parent& parent, double from, double to, bool isEvent) const;

    Settings settings_;
    bool catchesUp_;
    double rateIntegral_ = 0;
};

}  // namespace kiln
