#include "ops/particles/particle_system.h"

#include <bit>
#include <numeric>

#include "math/parallel.h"
#include "ops/mesh/select.h"
#include "ops/particles/flight.h"

namespace kiln {
namespace {

template <class ValueOf>
Words floatWords(std::size_t count, const ValueOf& valueOf) {
    Words words(count);
    parallelFor(count, [valueOf, out = words.edit()](std::size_t row) {
        out[row] = std::bit_cast<std::uint32_t>(static_cast<float>(valueOf(row)));
    });
    return words;
}

/// Doubles as two floats each: the second is what the first leaves over.
template <class TimeOf>
Column splitTimes(std::size_t count, const TimeOf& timeOf) {
    return {Type::Vec2, {floatWords(count, timeOf), floatWords(count, [timeOf](std::size_t row) {
                             return timeOf(row) - static_cast<float>(timeOf(row));
                         })}};
}

Words agesAt(const Attributes& hidden, double now) {
    return floatWords(hidden.size, [born = hidden.view<2>("born").components, now](std::size_t row) {
        const double age = now - born[0][row] - born[1][row];
        return age > 1e-12 ? age : 0;
    });
}

/// `one + other * weight`, with a weight for each row.
template <class WeightOf>
Column weightedSum(const Column& one, const Column& other, const WeightOf& weightOf) {
    Column sum{Type::Vec3, {}};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        sum.components.at(axis) =
            floatWords(one.size(), [weightOf, a = one.floats(axis), b = other.floats(axis)](std::size_t row) {
                return a[row] + b[row] * weightOf(row);
            });
    }
    return sum;
}

/// What `force` and the wind add to gravity. The wind is read where each particle will be halfway through its move.
std::optional<Column> pullOn(const Attributes& particles, std::span<const float> dts,
                             const Surroundings& surroundings) {
    std::optional<Column> pull =
        surroundings.force ? std::optional(surroundings.force->evaluate(particles)) : std::nullopt;
    if (!surroundings.wind || surroundings.drag == 0) {
        return pull;
    }
    const Column midway = weightedSum(particles.at("position"), particles.at("velocity"),
                                      [dts](std::size_t row) { return dts[row] / 2; });
    return weightedSum(pull ? *pull : particles.get("", Type::Vec3), surroundings.wind->at(midway),
                       [drag = surroundings.drag](std::size_t) { return drag; });
}

Attributes asEvents(Attributes particles) {
    particles.columns["particle"] = particles.at("id");
    return particles;
}

}  // namespace

ParticleSystem::ParticleSystem(const Code& birth, const Surroundings& surroundings, const ParticleSource* source)
    : source_(source) {
    living_ = newborn({}, {}, birth, surroundings);
}

ParticleSystem::Group ParticleSystem::newborn(std::span<const double> births, std::span<const Blend> places, Code birth,
                                              const Surroundings& surroundings) {
    Group group{{births.size(), {}}, {births.size(), {}}};
    Attributes& particles = group.attributes;
    for (const char* name : {"position", "velocity", "age", "life"}) {
        particles.columns[name] = particles.get(name);
    }
    std::uint32_t* ids = particles.createInts("id");
    std::iota(ids, ids + births.size(), nextId_);
    nextId_ += static_cast<std::uint32_t>(births.size());

    group.hidden.columns["born"] = splitTimes(births.size(), [births](std::size_t row) { return births[row]; });
    for (const char* name : {"position", "velocity"}) {
        group.hidden.columns[name] = group.hidden.get(name);
    }
    if (surroundings.collisions.colliders != nullptr) {
        group.hidden.columns["stuck"] = particles.columns["hits"] = particles.get("hits", Type::Int);
        group.hidden.columns["weights"] = group.hidden.get("weights", Type::Vec2);
    }
    if (source_ != nullptr) {
        for (auto& [name, column] : source_->at(births, places).columns) {
            particles.columns[std::string(graphs::parentPrefix) + name] = std::move(column);
        }
        particles.columns["position"] = particles.at("parent.position");
    }
    Code step = surroundings.step;
    for (Code* code : {&birth, &step}) {
        code->moment.times = group.hidden.at("born").components[0];
        code->moment.dt = 0;
        code->run(particles);
        std::erase_if(particles.columns,
                      [](const auto& column) { return column.first.starts_with(graphs::parentPrefix); });
    }
    return group;
}

void ParticleSystem::move(Group& group, std::optional<double> dt, double now, const Surroundings& surroundings) {
    Attributes& particles = group.attributes;
    const bool collides = surroundings.collisions.colliders != nullptr;
    const Words ages = agesAt(group.hidden, now);
    const Column dts{Type::Float,
                     {!dt ? ages
                          : Words(collides || surroundings.wind ? particles.size : 0,
                                  std::bit_cast<std::uint32_t>(static_cast<float>(*dt)))}};
    const FlightForces forces{surroundings.gravity, surroundings.drag, pullOn(particles, dts.floats(), surroundings)};
    const Attributes before = collides ? particles : Attributes();
    dt ? fly(particles, group.hidden, forces, *dt) : fly(particles, group.hidden, forces, dts.floats());
    particles.columns["age"].components[0] = ages;
    if (collides) {
        hits_.add(asEvents(collide(particles, group.hidden, before, dts.floats(), now, surroundings.collisions)), now);
    }
}

void ParticleSystem::bury(Group& group, double now) {
    const float* ages = group.attributes.at("age").floats().data();
    const float* lives = group.attributes.at("life").floats().data();
    const auto isAlive = [=](std::size_t row) { return ages[row] < lives[row]; };
    std::uint32_t deaths = 0;
    for (std::size_t row = 0, count = group.attributes.size; row < count; ++row) {
        deaths += isAlive(row) ? 0U : 1U;
    }
    if (deaths == 0) {
        return;
    }
    Attributes dead = asEvents(gather(
        group.attributes, rowsWhere(group.attributes.size, [&](std::size_t row) { return !isAlive(row); }).span()));
    // Code that ends a life by setting it to 0 means now, not at birth.
    const Column& ago = dead.columns["ago"] = {
        Type::Float,
        {floatWords(dead.size, [age = dead.at("age").floats(), life = dead.at("life").floats(),
                                longest = lastDt_](std::size_t row) {
            return age[row] - life[row] <= std::min(longest, age[row]) * 1.001F ? age[row] - life[row] : 0;
        })}};
    dead.columns["position"] = weightedSum(dead.at("position"), dead.at("velocity"),
                                           [back = ago.floats()](std::size_t row) { return -back[row]; });
    deaths_.add(std::move(dead), now);
    const Indices alive = rowsWhere(group.attributes.size, isAlive);
    group = {gather(group.attributes, alive.span()), gather(group.hidden, alive.span())};
}

void ParticleSystem::beginFrame(double time) {
    hits_.beginFrame(time);
    deaths_.beginFrame(time);
}

void ParticleSystem::advance(double from, double to, const Surroundings& surroundings) {
    move(living_, to - from, to, surroundings);
    Code step = surroundings.step;
    step.moment.dt = lastDt_ = static_cast<float>(to - from);
    step.run(living_.attributes);
    bury(living_, to);
}

void ParticleSystem::emit(const Births& births, double now, const Surroundings& surroundings,
                          const std::function<Code(double)>& birthAt, std::size_t batches) {
    const std::size_t count = births.times.size();
    if (count == 0) {
        return;
    }
    std::vector<Attributes> born;
    std::vector<Attributes> hidden;
    for (std::size_t first = 0, most = (count + batches - 1) / batches; first < count; first += most) {
        const auto times = std::span(births.times).subspan(first, std::min(most, count - first));
        const auto places =
            births.places.empty() ? std::span<const Blend>() : std::span(births.places).subspan(first, times.size());
        Group part = newborn(times, places, birthAt(times[times.size() / 2]), surroundings);
        born.push_back(std::move(part.attributes));
        hidden.push_back(std::move(part.hidden));
    }
    Group group{concatenate(born), concatenate(hidden)};
    move(group, std::nullopt, now, surroundings);
    // Those born at this very moment come last, and have not moved yet.
    const auto ages = group.attributes.at("age").floats();
    if (const auto moved = static_cast<std::size_t>(std::ranges::find(ages, 0.0F) - ages.begin()); moved > 0) {
        const auto part = [&](bool hasMoved) {
            return gather(group.attributes,
                          rowsWhere(count, [&](std::size_t row) { return (row < moved) == hasMoved; }).span());
        };
        std::array parts{part(true), part(false)};
        Code step = surroundings.step;
        step.moment.dts = parts[0].at("age").components[0];
        step.run(parts[0]);
        group.attributes = concatenate(parts);
    }
    bury(group, now);
    living_ = living_.attributes.size == 0 ? std::move(group)
                                           : Group{concatenate(std::array{living_.attributes, group.attributes}),
                                                   concatenate(std::array{living_.hidden, group.hidden})};
}

void ParticleSystem::rewind(double period) {
    const Column born = living_.hidden.at("born");
    living_.hidden.columns["born"] = splitTimes(size(), [parts = view<2>(born), period](std::size_t row) {
        return double{parts[row].x} + parts[row].y - period;
    });
    bornInRound_ = std::exchange(nextId_, 0);
    period_ = period;
    hits_.rewind(period);
    deaths_.rewind(period);
}

Attributes ParticleSystem::particles() const {
    Attributes all = living_.attributes;
    if (period_ > 0) {
        // A particle that outlives a round meets its next self, so it takes a new id with each round that it ages.
        std::uint32_t* ids = all.columns.at("id").components[0].edit();
        const auto ages = all.at("age").floats();
        for (std::size_t row = 0; row < all.size; ++row) {
            ids[row] += bornInRound_ * static_cast<std::uint32_t>(std::clamp(ages[row] / period_ + 1e-5, 0.0, 64.0));
        }
    }
    return all;
}

Attributes ParticleSystem::noEvents() const { return asEvents(gather(living_.attributes, {})); }

Attributes ParticleSystem::hits() const {
    Attributes none = noEvents();
    none.create<3>("normal");
    return hits_.points(std::move(none));
}

Attributes ParticleSystem::deaths() const { return deaths_.points(noEvents()); }

}  // namespace kiln
