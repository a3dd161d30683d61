#pragma once

#include "ops/particles/source.h"

namespace kiln {

/// Decides when particles are born: particle k of a rate at the moment when the rate's integral reaches k.
class Emitter {
public:
    Emitter(double start, double duration) : start_(start), end_(start + duration), lastTime_(start) {}

    /// The moments of birth up to and including `until`, at this rate since the last call.
    std::vector<double> birthsUntil(double until, double rate);

private:
    double start_;
    double end_;
    double lastTime_;
    // The integral is taken from where the rate last changed, so a steady rate gathers no rounding error.
    double rate_ = 0;
    double rateSince_ = 0;
    double owedThen_ = 0;
    std::uint64_t born_ = 0;
};

/// As `Emitter`, for a source of which every parent emits on its own: a burst when it appears, and a rate while it
/// lasts. Each parent is at its own point in the count, so that they do not all give birth together.
class EachEmitter {
public:
    struct Settings {
        double start = 0;
        double end = 0;
        std::size_t burst = 0;
        std::int32_t seed = 0;
        bool catchesUp = true;          ///< Parents that are there before `start` burst then.
        std::optional<double> wrapsAt;  ///< The end of a loop, which is also its beginning.
        double wrapsTo = 0;
    };

    explicit EachEmitter(const Settings& settings) : settings_(settings), catchesUp_(settings.catchesUp) {}

    /// After `from`, up to and including `to`.
    Births birthsIn(double from, double to, double rate, const ParticleSource& source);

private:
    std::optional<double> burstOf(const ParticleSource::Parent& parent, double from, double to, bool isEvent) const;

    Settings settings_;
    bool catchesUp_;
    double owed_ = 0;
};

}  // namespace kiln
