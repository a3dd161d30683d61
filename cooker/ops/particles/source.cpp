#include "ops/particles/source.h"

#include <bit>

#include "math/random.h"
#include "ops/geo/instances.h"
#include "ops/mesh/select.h"

namespace kiln {
namespace {

constexpr double always = std::numeric_limits<double>::lowest();
constexpr double never = std::numeric_limits<double>::max();

bool haveSameColumns(const Attributes& one, const Attributes& other) {
    return std::ranges::equal(one.columns, other.columns, [](const auto& a, const auto& b) {
        return a.first == b.first && a.second.type == b.second.type;
    });
}

/// As they would stand after `dt` in a straight line.
Attributes carried(Attributes points, double dt) {
    if (points.has("velocity")) {
        const auto positions = edit<3>(points.columns.at("position"));
        for (std::size_t row = 0; row < points.size; ++row) {
            positions.set(row, positions[row] + points.view<3>("velocity")[row] * static_cast<float>(dt));
        }
    }
    if (points.has("age")) {
        float* ages = points.columns.at("age").editFloats();
        std::for_each(ages, ages + points.size, [&](float& age) { age += static_cast<float>(dt); });
    }
    return points;
}

Blend onRow(std::size_t row) {
    const auto only = static_cast<std::uint32_t>(row);
    return {{only, only, only}};
}

}  // namespace

void ParticleSource::look(const Value& value, double time, double frame, bool isSimulated) {
    if (hasLooked_ && time <= later_ + 1e-9) {
        return;
    }
    earlier_ = hasLooked_ ? later_ : time - frame;
    later_ = time;
    if (hasLooked_ && value == seen_ && !isPoints_) {
        before_ = after_;
        return;
    }
    seen_ = value;
    const Geometry& given = *value.geometry();
    const Geometry geometry = given.instances ? Geometry(surfaceOf(given)) : given;
    isPoints_ = !geometry.mesh && !geometry.paths;
    Attributes now = geometry.mesh    ? geometry.mesh->vertices
                     : geometry.paths ? geometry.paths->points
                                      : loosePoints(geometry);
    now.columns["id"] = now.get("id");
    isEvents_ = isPoints_ && isSimulated && now.has("ago");
    const Attributes last = std::exchange(last_, now);
    parents_.clear();
    if (isPoints_ && !isEvents_) {
        followPoints(now, haveSameColumns(last, now) ? last : gather(now, {}));
    } else {
        before_ = !isEvents_ && last.size == now.size && haveSameColumns(last, now) ? last : now;
        after_ = now;
        for (std::size_t row = 0; row < now.size; ++row) {
            const double at =
                isEvents_ ? std::clamp(time - now.at("ago").floats()[row], earlier_ + 1e-9, time) : always;
            parents_.push_back({now.at("id").components[0][row], at, isEvents_ ? at : never});
        }
        measure(geometry);
    }
    hasLooked_ = true;
}

void ParticleSource::followPoints(Attributes now, const Attributes& last) {
    const double span = later_ - earlier_;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> lastRows(last.size);
    for (std::uint32_t row = 0; row < last.size; ++row) {
        lastRows[row] = {last.at("id").components[0][row], row};
    }
    std::ranges::sort(lastRows);
    // Each row's earlier self is in `last`, or, for a new one, in `now` carried back, which is put after it.
    std::vector<std::uint32_t> earlierRows;
    std::vector<bool> stays(last.size);
    const Words& ids = now.at("id").components[0];
    for (std::size_t row = 0; row < now.size; ++row) {
        const auto found = std::ranges::lower_bound(lastRows, std::pair(ids[row], 0U));
        const bool isKnown = found != lastRows.end() && found->first == ids[row];
        earlierRows.push_back(isKnown ? found->second : static_cast<std::uint32_t>(last.size + row));
        double appears = isKnown || !hasLooked_ ? always : later_;
        if (isKnown) {
            stays[found->second] = true;
        } else if (now.has("age")) {
            const double age = std::max(now.at("age").floats()[row], 0.0F);
            appears = age < span * 1.001 ? std::max(later_ - age, earlier_ + 1e-9) : always;
        }
        parents_.push_back({ids[row], appears, never});
    }
    // A particle that has died since flies on until its life was over. Any other point is simply gone.
    const bool hasLives = last.has("age") && last.has("life");
    const auto lifeLeft = [&](std::size_t row) {
        return double{last.at("life").floats()[row] - last.at("age").floats()[row]};
    };
    const Indices gone =
        rowsWhere(last.size, [&](std::size_t row) { return !stays[row] && hasLives && lifeLeft(row) <= span * 1.001; });
    for (const std::uint32_t row : gone) {
        earlierRows.push_back(row);
        parents_.push_back({last.at("id").components[0][row], always, earlier_ + lifeLeft(row)});
    }
    before_ = gather(concatenate(std::array{last, carried(now, -span)}), earlierRows);
    after_ = concatenate(std::array{std::move(now), carried(gather(last, gone.span()), span)});
}

void ParticleSource::measure(const Geometry& geometry) {
    pieces_.clear();
    sizes_.clear();
    const auto positions = after_.positions();
    const auto add = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
        const vec3 side = positions[b] - positions[a];
        pieces_.push_back({a, b, c});
        sizes_.push_back((sizes_.empty() ? 0 : sizes_.back()) +
                         glm::length(geometry.mesh ? glm::cross(side, positions[c] - positions[a]) : side));
    };
    if (geometry.mesh) {
        const Indices& indices = geometry.mesh->indices;
        for (std::size_t at = 0; at < indices.size(); at += 3) {
            add(indices[at], indices[at + 1], indices[at + 2]);
        }
    } else if (geometry.paths) {
        for (const Path& path : geometry.paths->runs) {
            for (std::uint32_t step = 0; step < path.segments(); ++step) {
                add(path.row(step), path.row(step + 1), path.row(step));
            }
        }
    }
}

void ParticleSource::rewind(double period) {
    earlier_ -= period;
    later_ -= period;
    for (Parent& parent : parents_) {
        parent.appears = always;
        parent.leaves = parent.leaves == never ? never : always;
    }
}

Blend ParticleSource::pick(std::int32_t seed, std::uint32_t id) const {
    const Random random(seed, id);
    const auto found = std::ranges::upper_bound(sizes_, random.bits(0) * 0x1p-32 * sizes_.back());
    const auto& rows = pieces_[std::min(static_cast<std::size_t>(found - sizes_.begin()), pieces_.size() - 1)];
    const vec2 inSquare(random.unit(1), rows[0] == rows[2] ? 0 : random.unit(2));
    const vec2 weights = inSquare.x + inSquare.y > 1 ? 1.0F - inSquare : inSquare;
    return {rows, weights.x, weights.y};
}

Births ParticleSource::spread(std::span<const double> times, std::int32_t seed, std::uint32_t firstId) const {
    Births births;
    for (const double time :
         isPoints_ ? (parents_.empty() ? times.first(0) : times) : (pieces_.empty() ? times.first(0) : times)) {
        const auto id = firstId + static_cast<std::uint32_t>(births.times.size());
        std::optional<Blend> place = isPoints_ ? std::nullopt : std::optional(pick(seed, id));
        for (std::size_t turn = 0; !place && turn < parents_.size(); ++turn) {
            const std::size_t row = (id + turn) % parents_.size();
            place = parents_[row].appears <= time + 1e-7 && time < parents_[row].leaves ? std::optional(onRow(row))
                                                                                        : std::nullopt;
        }
        if (place) {
            births.times.push_back(time);
            births.places.push_back(*place);
        }
    }
    return births;
}

Attributes ParticleSource::at(std::span<const double> times, std::span<const Blend> places) const {
    Attributes parents = blend(after_, places);
    const Attributes earlier = blend(before_, places);
    const auto span = static_cast<float>(later_ - earlier_);
    std::optional<Column> velocity;
    if (!parents.has("velocity")) {
        const auto velocities = edit<3>(velocity.emplace(Column::make(Type::Vec3, parents.size)));
        for (std::size_t row = 0; row < parents.size; ++row) {
            velocities.set(row, (parents.positions()[row] - earlier.positions()[row]) / span);
        }
    }
    for (auto& [name, column] : parents.columns) {
        for (std::size_t component = 0; isFloating(column.type) && component < column.width(); ++component) {
            float* values = column.editFloats(component);
            const auto old = earlier.at(name).floats(component);
            for (std::size_t row = 0; row < parents.size; ++row) {
                values[row] += (old[row] - values[row]) * (static_cast<float>(later_ - times[row]) / span);
            }
        }
    }
    if (velocity) {
        parents.columns["velocity"] = *velocity;
    }
    return parents;
}

}  // namespace kiln
