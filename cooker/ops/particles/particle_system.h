#pragma once

#include "expr/code.h"

namespace kiln {

struct Forces {
    vec3 gravity{0};
    float drag = 0;  ///< A second.
};

/// Particles in birth order. Gravity and drag are integrated exactly, so the step size does not change a free flight.
class ParticleSystem {
public:
    /// Runs the code on no particles, so that the attributes are there from the first frame.
    ParticleSystem(const Code& birth, const Code& step);

    /// Moves the living from `from` to `to`, and runs `step` on them.
    void advance(double from, double to, const Forces& forces, Code step);
    /// Adds particles born at the given moments, and brings them forward to `now`. They are born in up to `batches`
    /// runs, each with the code as it stands at its own time.
    void emit(std::span<const double> births, double now, const Forces& forces,
              const std::function<Code(double)>& birthAt, std::size_t batches, Code step);

    const Attributes& particles() const { return living_.attributes; }

private:
    struct Group {
        Attributes attributes;
        Attributes hidden;  ///< The moment of birth, and what rounding has taken from position and velocity.
    };

    Group newborn(std::span<const double> births, Code birth, Code step);
    static void age(Group& group, double now);
    static void bury(Group& group);

    Group living_;
    std::uint32_t nextId_ = 0;
};

}  // namespace kiln
