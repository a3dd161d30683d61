#pragma once

#include "ops/particles/collisions.h"
#include "ops/particles/events.h"
#include "ops/particles/source.h"

namespace kiln {

/// All that acts on particles during one step.
struct Surroundings {
    vec3 gravity{0};
    float drag = 0;  ///< A second.
    FieldPtr wind;
    std::optional<Code> force;
    Collisions collisions;
    Code step;
};

/// Particles in birth order.
class ParticleSystem {
public:
    /// Runs the code on no particles, so that the attributes are there from the first frame.
    ParticleSystem(const Code& birth, const Surroundings& surroundings, const ParticleSource* source);

    void beginFrame(double time);
    /// Moves the living from `from` to `to`, and runs `step` on them.
    void advance(double from, double to, const Surroundings& surroundings);
    /// Adds particles and brings them forward to `now`. They are born in up to `batches` runs, each with the code as
    /// it stands at its own time.
    void emit(const Births& births, double now, const Surroundings& surroundings,
              const std::function<Code(double)>& birthAt, std::size_t batches);
    /// Moves all that has happened back by `period`, and counts ids from 0 again, so that each round is born alike.
    void rewind(double period);

    std::uint32_t nextId() const { return nextId_; }
    std::size_t size() const { return living_.attributes.size; }
    Attributes particles() const;
    Attributes hits() const;
    Attributes deaths() const;

private:
    struct Group {
        Attributes attributes;
        Attributes hidden;  ///< The moment of birth, what rounding has taken from position and velocity, and anchors.
    };

    Group newborn(std::span<const double> births, std::span<const Blend> places, Code birth,
                  const Surroundings& surroundings);
    /// `dt` is for all; without it each moves for its whole age.
    void move(Group& group, std::optional<double> dt, double now, const Surroundings& surroundings);
    void bury(Group& group, double now);
    Attributes noEvents() const;

    const ParticleSource* source_;
    Group living_;
    Events hits_;
    Events deaths_;
    std::uint32_t nextId_ = 0;
    std::uint32_t bornInRound_ = 0;
    double period_ = 0;
    float lastDt_ = 0;
};

}  // namespace kiln
