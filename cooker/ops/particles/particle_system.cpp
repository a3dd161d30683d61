#include "ops/particles/particle_system.h"

#include <bit>
#include <numeric>

#include "math/parallel.h"
#include "math/simd.h"
#include "ops/mesh/select.h"
#include "ops/particles/flight.h"

namespace kiln {
namespace {

/// `valueOf` is a copy, so that the compiler can keep what it captures in registers.
template <class ValueOf>
void fillWithFloats(ValueOf valueOf, std::size_t first, std::size_t last, std::uint32_t* out) {
    for (std::size_t row = first; row < last; ++row) {
        out[row] = std::bit_cast<std::uint32_t>(static_cast<float>(valueOf(row)));
    }
}

/// Makes one float for each particle, from `valueOf(row)`.
template <class ValueOf>
Words floatPerParticle(std::size_t count, const ValueOf& valueOf) {
    Words words(count);
    std::uint32_t* out = words.edit();
    constexpr std::size_t particlesPerTask = 32768;
    parallelRanges(count, particlesPerTask, [&](std::size_t first, std::size_t last) {
        vectorised([&] { fillWithFloats(valueOf, first, last, out); });
    });
    return words;
}

/// Stores each time as two floats, because one is too coarse: the rounded time, and what the rounding left over.
template <class TimeOf>
Column birthTimeColumn(std::size_t count, const TimeOf& timeOf) {
    const Words rounded = floatPerParticle(count, timeOf);
    const Words remainders = floatPerParticle(count, [timeOf](std::size_t row) {
        const double time = timeOf(row);
        return time - static_cast<float>(time);
    });
    return {Type::Vec2, {rounded, remainders}};
}

Words particleAgesAt(const Attributes& hidden, double now) {
    constexpr double roundingError = 1e-12;
    const float* rounded = hidden.at("born").floats(0).data();
    const float* remainders = hidden.at("born").floats(1).data();
    return floatPerParticle(hidden.size, [rounded, remainders, now](std::size_t row) {
        const double age = now - rounded[row] - remainders[row];
        return age > roundingError ? age : 0;
    });
}

/// Computes `base + offset * scaleOf(row)` for each row of two columns of vectors.
template <class ScaleOf>
Column addScaledVectors(const Column& base, const Column& offset, const ScaleOf& scaleOf) {
    Column sum{Type::Vec3, {}};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto bases = base.floats(axis);
        const auto offsets = offset.floats(axis);
        sum.components.at(axis) = floatPerParticle(base.size(), [bases, offsets, scaleOf](std::size_t row) {
            return bases[row] + offsets[row] * scaleOf(row);
        });
    }
    return sum;
}

/// What `force` and the wind add to gravity. The wind is read where each particle will be halfway through its move.
std::optional<Column> pullOnParticles(const Attributes& particles, std::span<const float> dts,
                                      const Surroundings& surroundings) {
    std::optional<Column> pull;
    if (surroundings.force) {
        pull = surroundings.force->evaluate(particles);
    }
    if (!surroundings.wind || surroundings.drag == 0) {
        return pull;
    }

    const auto halfStep = [dts](std::size_t row) { return dts[row] / 2; };
    const Column midway = addScaledVectors(particles.at("position"), particles.at("velocity"), halfStep);
    const Column wind = surroundings.wind->at(midway);
    if (!pull) {
        // No attribute has an empty name, so this gives zeros.
        pull = particles.get("", Type::Vec3);
    }
    const float drag = surroundings.drag;
    return addScaledVectors(*pull, wind, [drag](std::size_t) { return drag; });
}

/// Events get ids of their own, so they name their particle in `particle`.
Attributes particlesAsEvents(Attributes particles) {
    particles.columns["particle"] = particles.at("id");
    return particles;
}

/// Runs code on particles that have just been born, each at its own time. Only the first code sees `parent.*`.
void runAtBirth(Code code, const Words& birthTimes, Attributes& particles) {
    code.moment.times = birthTimes;
    code.moment.dt = 0;
    code.run(particles);
    std::erase_if(particles.columns, [](const auto& column) { return column.first.starts_with(graphs::parentPrefix); });
}

/// Runs the step code on new particles, with its age as each one's `dt`. Particles that were born at this very moment
/// come last, and are left out because they have not moved yet.
void runFirstStep(Code step, Attributes& particles) {
    const auto ages = particles.at("age").floats();
    const auto firstUnmoved = std::ranges::find(ages, 0.0F);
    const auto movedCount = static_cast<std::size_t>(firstUnmoved - ages.begin());
    if (movedCount == 0) {
        return;
    }

    std::vector<std::uint32_t> rows(particles.size);
    std::iota(rows.begin(), rows.end(), 0U);
    Attributes moved = gather(particles, std::span(rows).first(movedCount));
    const Attributes unmoved = gather(particles, std::span(rows).subspan(movedCount));

    step.moment.dts = moved.at("age").components[0];
    step.run(moved);
    particles = concatenate(std::array{moved, unmoved});
}

/// Gives dead particles their `ago`, and moves each one back to where it died.
void traceDeathsBack(Attributes& dead, float lastDt) {
    constexpr float tolerance = 1.001F;
    const auto ages = dead.at("age").floats();
    const auto lives = dead.at("life").floats();
    const Words agoWords = floatPerParticle(dead.size, [ages, lives, lastDt](std::size_t row) {
        const float overdue = ages[row] - lives[row];
        const float lastMove = std::min(lastDt, ages[row]);
        // A life that ended before the last move was cut short by code, as with `life = 0`. That death happens now.
        return overdue <= lastMove * tolerance ? overdue : 0;
    });
    dead.columns["ago"] = {Type::Float, {agoWords}};

    const auto ago = dead.at("ago").floats();
    const auto backward = [ago](std::size_t row) { return -ago[row]; };
    dead.columns["position"] = addScaledVectors(dead.at("position"), dead.at("velocity"), backward);
}

}  // namespace

ParticleSystem::ParticleSystem(const Code& birth, const Surroundings& surroundings, const ParticleSource* source)
    : source_(source) {
    living_ = spawn({}, {}, birth, surroundings);
}

ParticleSystem::Group ParticleSystem::spawn(std::span<const double> times, std::span<const Blend> places,
                                            const Code& birth, const Surroundings& surroundings) {
    const std::size_t count = times.size();
    Attributes particles{.size = count};
    for (const char* name : {"position", "velocity", "age", "life"}) {
        particles.columns[name] = particles.get(name);
    }
    std::uint32_t* ids = particles.createInts("id");
    std::iota(ids, ids + count, nextId_);
    particles.writable("id").isCounted = true;
    nextId_ += static_cast<std::uint32_t>(count);

    Attributes hidden{.size = count};
    hidden.columns["born"] = birthTimeColumn(count, [times](std::size_t row) { return times[row]; });
    hidden.columns["position"] = hidden.get("position");
    hidden.columns["velocity"] = hidden.get("velocity");

    if (surroundings.collisions.colliders != nullptr) {
        const Column zeros = particles.get("hits", Type::Int);
        particles.columns["hits"] = zeros;
        hidden.columns["stuck"] = zeros;
        hidden.columns["weights"] = hidden.get("weights", Type::Vec2);
    }
    if (source_ != nullptr) {
        Attributes parents = source_->attributesAt(times, places);
        for (auto& [name, column] : parents.columns) {
            particles.columns[std::string(graphs::parentPrefix) + name] = std::move(column);
        }
        particles.columns["position"] = particles.at("parent.position");
    }

    const Words& birthTimes = hidden.at("born").components[0];
    runAtBirth(birth, birthTimes, particles);
    runAtBirth(surroundings.step, birthTimes, particles);
    return {std::move(particles), std::move(hidden)};
}

ParticleSystem::Group ParticleSystem::spawnInBatches(const Births& births, const Surroundings& surroundings,
                                                     const std::function<Code(double)>& birthAt, std::size_t batches) {
    const std::size_t count = births.times.size();
    const std::size_t batchSize = (count + batches - 1) / batches;
    std::vector<Attributes> attributes;
    std::vector<Attributes> hidden;
    for (std::size_t first = 0; first < count; first += batchSize) {
        const std::size_t inBatch = std::min(batchSize, count - first);
        const auto times = std::span(births.times).subspan(first, inBatch);
        std::span<const Blend> places;
        if (!births.places.empty()) {
            places = std::span(births.places).subspan(first, inBatch);
        }

        const double middleTime = times[inBatch / 2];
        Group batch = spawn(times, places, birthAt(middleTime), surroundings);
        attributes.push_back(std::move(batch.attributes));
        hidden.push_back(std::move(batch.hidden));
    }
    return {concatenate(attributes), concatenate(hidden)};
}

void ParticleSystem::move(Group& group, std::optional<double> dt, double now, const Surroundings& surroundings) {
    Attributes& particles = group.attributes;
    const bool collides = surroundings.collisions.colliders != nullptr;
    const Words ages = particleAgesAt(group.hidden, now);

    // When all particles share one `dt`, only collisions and the wind need it spelled out for each.
    Column dts;
    if (!dt) {
        dts.components[0] = ages;
    } else if (collides || surroundings.wind) {
        const auto seconds = static_cast<float>(*dt);
        dts.components[0] = Words(particles.size, std::bit_cast<std::uint32_t>(seconds));
    }

    const FlightForces forces{.gravity = surroundings.gravity,
                              .drag = surroundings.drag,
                              .pull = pullOnParticles(particles, dts.floats(), surroundings)};
    Attributes before;
    if (collides) {
        before = particles;
    }
    if (dt) {
        fly(particles, group.hidden, forces, *dt);
    } else {
        fly(particles, group.hidden, forces, dts.floats());
    }
    particles.columns["age"].components[0] = ages;

    if (collides) {
        Attributes newHits = collide(particles, group.hidden, before, dts.floats(), now, surroundings.collisions);
        hits_.add(particlesAsEvents(std::move(newHits)), now);
    }
}

void ParticleSystem::removeDead(Group& group, double now) {
    const std::size_t count = group.attributes.size;
    const float* ages = group.attributes.at("age").floats().data();
    const float* lives = group.attributes.at("life").floats().data();
    const auto isAlive = [ages, lives](std::size_t row) { return ages[row] < lives[row]; };
    const auto isDead = [isAlive](std::size_t row) { return !isAlive(row); };

    // Counting has no branch and no early exit, so it vectorises.
    std::uint32_t deathCount = 0;
    for (std::size_t row = 0; row < count; ++row) {
        deathCount += static_cast<std::uint32_t>(isDead(row));
    }
    if (deathCount == 0) {
        return;
    }

    Attributes dead = gather(group.attributes, rowsWhere(count, isDead).span());
    traceDeathsBack(dead, lastDt_);
    deaths_.add(particlesAsEvents(std::move(dead)), now);

    const Indices livingRows = rowsWhere(count, isAlive);
    group = {gather(group.attributes, livingRows.span()), gather(group.hidden, livingRows.span())};
}

void ParticleSystem::beginFrame(double time) {
    hits_.beginFrame(time);
    deaths_.beginFrame(time);
}

void ParticleSystem::advance(double from, double to, const Surroundings& surroundings) {
    move(living_, to - from, to, surroundings);

    lastDt_ = static_cast<float>(to - from);
    Code step = surroundings.step;
    step.moment.dt = lastDt_;
    step.run(living_.attributes);

    removeDead(living_, to);
}

void ParticleSystem::emit(const Births& births, double now, const Surroundings& surroundings,
                          const std::function<Code(double)>& birthAt, std::size_t batches) {
    if (births.times.empty()) {
        return;
    }
    Group newborn = spawnInBatches(births, surroundings, birthAt, batches);
    move(newborn, /*dt=*/std::nullopt, now, surroundings);
    runFirstStep(surroundings.step, newborn.attributes);
    removeDead(newborn, now);

    if (living_.attributes.size == 0) {
        living_ = std::move(newborn);
    } else {
        living_ = {concatenate(std::array{living_.attributes, newborn.attributes}),
                   concatenate(std::array{living_.hidden, newborn.hidden})};
    }
}

void ParticleSystem::rewind(double period) {
    const Column born = living_.hidden.at("born");
    const auto rounded = born.floats(0);
    const auto remainders = born.floats(1);
    living_.hidden.columns["born"] = birthTimeColumn(size(), [rounded, remainders, period](std::size_t row) {
        return double{rounded[row]} + remainders[row] - period;
    });

    birthsPerRound_ = nextId_;
    nextId_ = 0;
    period_ = period;
    hits_.rewind(period);
    deaths_.rewind(period);
}

Attributes ParticleSystem::particles() const {
    constexpr double roundSlack = 1e-5;
    constexpr double mostRounds = 64;
    Attributes all = living_.attributes;
    if (period_ > 0) {
        // Each round of a loop reuses the same ids, so a particle takes a new id for each round that it has outlived.
        std::uint32_t* ids = all.writable("id").components[0].edit();
        const auto ages = all.at("age").floats();
        for (std::size_t row = 0; row < all.size; ++row) {
            const double roundsLived = std::clamp(ages[row] / period_ + roundSlack, 0.0, mostRounds);
            ids[row] += birthsPerRound_ * static_cast<std::uint32_t>(roundsLived);
        }
    }
    return all;
}

Attributes ParticleSystem::noEvents() const { return particlesAsEvents(gather(living_.attributes, {})); }

Attributes ParticleSystem::hits() const {
    Attributes noHits = noEvents();
    noHits.create<3>("normal");
    return hits_.points(std::move(noHits));
}

Attributes ParticleSystem::deaths() const { return deaths_.points(noEvents()); }

}  // namespace kiln
