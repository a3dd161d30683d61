#include "ops/particles/particle_system.h"

#include <bit>
#include <numeric>

#include "math/parallel.h"
#include "math/portable.h"
#include "ops/mesh/select.h"

namespace kiln {
namespace {

/// Over a step, with acceleration a = gravity - drag * v at its start: v += a * once, and x += v * dt + a * twice.
struct Flight {
    float dt;
    float once;
    float twice;
};

Flight flightOver(double dt, double drag) {
    const double x = drag * dt;
    double second = 0;  // (e^-x - 1 + x) / x^2, by its series where that would cancel.
    if (x < 1) {
        for (int term = 17; term >= 2; --term) {
            second = (1 - x * second) * (1.0 / term);
        }
    } else {
        second = (portableExp(static_cast<float>(-x)) - 1.0 + x) / (x * x);
    }
    return {static_cast<float>(dt), static_cast<float>(dt * (1 - x * second)), static_cast<float>(dt * dt * second)};
}

template <class FlightOf>
void flyAlong(std::size_t first, std::size_t last, float gravity, float drag, FlightOf flightOf,
              const float* __restrict oldPosition, const float* __restrict oldVelocity, float* __restrict position,
              float* __restrict velocity, float* __restrict positionLoss, float* __restrict velocityLoss) {
    // Compensated sums: thousands of small steps would otherwise drift by more than a millimetre.
    for (std::size_t row = first; row < last; ++row) {
        const Flight flight = flightOf(row);
        const float acceleration = gravity - drag * oldVelocity[row];
        const float move = oldVelocity[row] * flight.dt + acceleration * flight.twice + positionLoss[row];
        const float push = acceleration * flight.once + velocityLoss[row];
        position[row] = oldPosition[row] + move;
        velocity[row] = oldVelocity[row] + push;
        positionLoss[row] = move - (position[row] - oldPosition[row]);
        velocityLoss[row] = push - (velocity[row] - oldVelocity[row]);
    }
}

template <class FlightOf>
void fly(Attributes& particles, Attributes& hidden, const Forces& forces, const FlightOf& flightOf) {
    const Column oldPosition = particles.at("position");
    const Column oldVelocity = particles.at("velocity");
    const auto position = particles.create<3>("position").components;
    const auto velocity = particles.create<3>("velocity").components;
    const auto positionLoss = edit<3>(hidden.columns.at("position")).components;
    const auto velocityLoss = edit<3>(hidden.columns.at("velocity")).components;
    parallelRanges(particles.size, 16384, [&](std::size_t first, std::size_t last) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            flyAlong(first, last, forces.gravity[static_cast<int>(axis)], forces.drag, flightOf,
                     oldPosition.floats(axis).data(), oldVelocity.floats(axis).data(), position[axis], velocity[axis],
                     positionLoss[axis], velocityLoss[axis]);
        }
    });
}

template <class ValueOf>
Words floatWords(std::size_t count, const ValueOf& valueOf) {
    Words words(count);
    parallelFor(count, [valueOf, out = words.edit()](std::size_t row) {
        out[row] = std::bit_cast<std::uint32_t>(static_cast<float>(valueOf(row)));
    });
    return words;
}

}  // namespace

ParticleSystem::ParticleSystem(const Code& birth, const Code& step) { living_ = newborn({}, birth, step); }

ParticleSystem::Group ParticleSystem::newborn(std::span<const double> births, Code birth, Code step) {
    Group group{{births.size(), {}}, {births.size(), {}}};
    for (const char* name : {"position", "velocity", "age", "life"}) {
        group.attributes.columns[name] = group.attributes.get(name);
    }
    std::uint32_t* ids = group.attributes.createInts("id");
    std::iota(ids, ids + births.size(), nextId_);
    nextId_ += static_cast<std::uint32_t>(births.size());

    // A double as two floats: the second is what the first leaves over.
    const Words times = floatWords(births.size(), [births](std::size_t row) { return births[row]; });
    const Words rests =
        floatWords(births.size(), [births](std::size_t row) { return births[row] - static_cast<float>(births[row]); });
    group.hidden.columns["born"] = {Type::Vec2, {times, rests}};
    for (const char* name : {"position", "velocity"}) {
        group.hidden.columns[name] = group.hidden.get(name);
    }
    for (Code* code : {&birth, &step}) {
        code->moment.times = times;
        code->moment.dt = 0;
        code->run(group.attributes);
    }
    return group;
}

void ParticleSystem::age(Group& group, double now) {
    const auto born = group.hidden.view<2>("born").components;
    group.attributes.columns["age"].components[0] = floatWords(group.attributes.size, [born, now](std::size_t row) {
        const double age = now - born[0][row] - born[1][row];
        return age > 1e-12 ? age : 0;
    });
}

void ParticleSystem::bury(Group& group) {
    const float* ages = group.attributes.at("age").floats().data();
    const float* lives = group.attributes.at("life").floats().data();
    const auto isAlive = [=](std::size_t row) { return ages[row] < lives[row]; };
    std::uint32_t dead = 0;
    for (std::size_t row = 0, count = group.attributes.size; row < count; ++row) {
        dead += isAlive(row) ? 0U : 1U;
    }
    if (dead > 0) {
        const Indices alive = rowsWhere(group.attributes.size, isAlive);
        group = {gather(group.attributes, alive.span()), gather(group.hidden, alive.span())};
    }
}

void ParticleSystem::advance(double from, double to, const Forces& forces, Code step) {
    fly(living_.attributes, living_.hidden, forces,
        [flight = flightOver(to - from, forces.drag)](std::size_t) { return flight; });
    age(living_, to);
    step.moment.dt = static_cast<float>(to - from);
    step.run(living_.attributes);
    bury(living_);
}

void ParticleSystem::emit(std::span<const double> births, double now, const Forces& forces,
                          const std::function<Code(double)>& birthAt, std::size_t batches, Code step) {
    if (births.empty()) {
        return;
    }
    std::vector<Attributes> born;
    std::vector<Attributes> hidden;
    for (std::size_t first = 0, size = (births.size() + batches - 1) / batches; first < births.size(); first += size) {
        const auto batch = births.subspan(first, std::min(size, births.size() - first));
        Group part = newborn(batch, birthAt(batch[batch.size() / 2]), step);
        born.push_back(std::move(part.attributes));
        hidden.push_back(std::move(part.hidden));
    }
    Group group{concatenate(born), concatenate(hidden)};
    age(group, now);
    const Column ages = group.attributes.at("age");
    // Those born at this very moment come last, and have not moved yet.
    const std::size_t moved = static_cast<std::size_t>(std::ranges::find(ages.floats(), 0.0F) - ages.floats().begin());
    if (moved > 0) {
        std::vector<Flight> flights(births.size());
        std::ranges::transform(ages.floats(), flights.begin(), [&](float dt) { return flightOver(dt, forces.drag); });
        fly(group.attributes, group.hidden, forces, [each = flights.data()](std::size_t row) { return each[row]; });
        const auto part = [&](bool hasMoved) {
            return gather(group.attributes,
                          rowsWhere(births.size(), [&](std::size_t row) { return (row < moved) == hasMoved; }).span());
        };
        std::array parts{part(true), part(false)};
        step.moment.dts = parts[0].at("age").components[0];
        step.run(parts[0]);
        group.attributes = concatenate(parts);
    }
    bury(group);
    living_ = living_.attributes.size == 0 ? std::move(group)
                                           : Group{concatenate(std::array{living_.attributes, group.attributes}),
                                                   concatenate(std::array{living_.hidden, group.hidden})};
}

}  // namespace kiln
