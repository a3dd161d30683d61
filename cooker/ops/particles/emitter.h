#pragma once

#include <cstdint>
#include <vector>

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

}  // namespace kiln
