// The life of particles: birth, flight, collisions and death.
#pragma once

#include "ops/particles/collisions.h"
#include "ops/particles/events.h"
#include "ops/particles/source.h"

namespace kiln {

/// All that acts on particles during one step.
struct Surroundings {
    vec3 gravity{0};
    float drag = 0;  ///< A rate per second.
    FieldPtr wind;
    std::optional<Code> force;
    Collisions collisions;
    Code step;
};

/// Holds particles in the order of their birth.
class ParticleSystem {
public:
    /// Runs the code on no particles, so that their attributes exist from the first frame. `source` may be null.
    ParticleSystem(const Code& birth, const Surroundings& surroundings, const ParticleSource* source);

    void beginFrame(double time);
    /// Moves the living particles from time `from` to time `to`, and runs the step code on them.
    void advance(double from, double to, const Surroundings& surroundings);
    /// Adds particles and brings them forward to `now`. They are born in up to `batches` runs, each with the birth code
    /// that `birthAt` gives for the run's own time.
    void emit(const Births& births, double now, const Surroundings& surroundings,
              const std::function<Code(double)>& birthAt, std::size_t batches);
    /// Moves all that has happened back by `period`, and counts ids from 0 again, so that each round of a loop has the
    /// same births.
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

    Group spawn(std::span<const double> times, std::span<const Blend> places, const Code& birth,
                const Surroundings& surroundings);
    Group spawnInBatches(const Births& births, const Surroundings& surroundings,
                         const std::function<Code(double)>& birthAt, std::size_t batches);
    /// Moves every particle for `dt`. Without a `dt`, each one moves for its whole age.
    void move(Group& group, std::optional<double> dt, double now, const Surroundings& surroundings);
    void removeDead(Group& group, double now);
    /// An empty set of events that has the particles' columns.
    Attributes noEvents() const;

    const ParticleSource* source_;
    Group living_;
    Events hits_;
    Events deaths_;
    std::uint32_t nextId_ = 0;
    std::uint32_t birthsPerRound_ = 0;
    double period_ = 0;
    float lastDt_ = 0;
};

}  // namespace kiln
