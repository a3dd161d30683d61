#include "values/field.h"

#include <glm/matrix.hpp>

#include "math/parallel.h"
#include "values/box_sorter.h"

namespace kiln {
namespace {

Column mapped(const Column& vectors, const Affine& affine) {
    if (affine.linear == mat3(1) && affine.translation == vec3(0)) {
        return vectors;
    }
    Column result = Column::make(Type::Vec3, vectors.size());
    for (int axis = 0; axis < 3; ++axis) {
        parallelFor(vectors.size(),
                    [in = view<3>(vectors).components, out = result.editFloats(static_cast<std::size_t>(axis)),
                     weights = glm::transpose(affine.linear)[axis], move = affine.translation[axis]](std::size_t row) {
                        out[row] = in[0][row] * weights.x + in[1][row] * weights.y + in[2][row] * weights.z + move;
                    });
    }
    return result;
}

Column picked(const Column& vectors, std::span<const std::uint32_t> rows) {
    return gather({vectors.size(), {{"", vectors}}}, rows).at("");
}

Column calm(std::size_t count) {
    const Words zeros(count, 0);
    return {Type::Vec3, {zeros, zeros, zeros}};
}

Column intoEffect(const FieldEffect& effect, const Column& positions) {
    const mat3 back = glm::transpose(effect.placement.linear);
    return mapped(positions, {back, back * -effect.placement.translation});
}

Column blown(const FieldEffect& effect, const Column& ownPositions, const std::optional<Column>& wind) {
    const Column ownWind = wind ? mapped(*wind, {glm::transpose(effect.placement.linear)}) : Column();
    return mapped(effect.blow(ownPositions, wind ? &ownWind : nullptr), {effect.placement.linear});
}

/// `rows` are the positions that may be in the effect's box.
void blowWithin(const FieldEffect& effect, const Box& box, const Column& positions, std::vector<std::uint32_t>& rows,
                Column& wind) {
    Column places = intoEffect(effect, picked(positions, rows));
    std::vector<std::uint32_t> inside;
    for (std::uint32_t at = 0; at < rows.size(); ++at) {
        if (box.holds(view<3>(places)[at])) {
            rows[inside.size()] = rows[at];
            inside.push_back(at);
        }
    }
    if (inside.size() < rows.size()) {
        rows.resize(inside.size());
        places = picked(places, inside);
    }
    const Column changed = blown(effect, places, picked(wind, rows));
    parallelFor(rows.size(),
                [&rows, from = view<3>(changed), to = edit<3>(wind)](std::size_t at) { to.set(rows[at], from[at]); });
}

}  // namespace

Box FieldEffect::reach() const {
    Box world;
    for (int corner = 0; box && corner < 8; ++corner) {
        world.add(placement.point(box->corner(corner)));
    }
    const vec3 furthest = glm::max(glm::abs(world.min), glm::abs(world.max));
    const float slack = placement.linear == mat3(1) ? 0 : 1e-5F * std::max({furthest.x, furthest.y, furthest.z});
    return {world.min - glm::abs(world.min) * 1e-6F - slack, world.max + glm::abs(world.max) * 1e-6F + slack};
}

Column Field::at(const Column& positions) const {
    std::vector<Box> boxes;
    for (const auto& effect : effects) {
        if (effect->blow && effect->box) {
            boxes.push_back(effect->reach());
        }
    }
    std::vector<std::vector<std::uint32_t>> rows = rowsInBoxes(positions, boxes);
    auto nextRows = rows.begin();
    std::optional<Column> wind;
    for (const auto& effect : effects) {
        const std::optional<Box>& box = effect->box;
        if (effect->blow && !box) {
            wind = blown(*effect, intoEffect(*effect, positions), wind);
        } else if (effect->blow && box && !(nextRows++)->empty()) {
            blowWithin(*effect, *box, positions, *std::prev(nextRows),
                       wind ? *wind : wind.emplace(calm(positions.size())));
        }
    }
    return wind ? *wind : calm(positions.size());
}

std::optional<Box> Field::reach() const {
    Box all;
    for (const auto& effect : effects) {
        if (!effect->box) {
            return std::nullopt;
        }
        all.add(effect->reach());
    }
    return all;
}

Lattice latticeAround(const Field& field) {
    const Box reach = field.reach().value_or(Box());
    const vec3 size = reach.size();
    const bool isUseful = std::min({size.x, size.y, size.z}) > 0 && std::max({size.x, size.y, size.z}) < 1e9F;
    return {isUseful ? reach : Box{vec3(-8), vec3(8)}, {17, 17, 17}};
}

Attributes pointsOf(const Lattice& lattice) {
    const glm::uvec3 samples(lattice.samples[0], lattice.samples[1], lattice.samples[2]);
    expectMemory(40.0 * samples.x * samples.y * samples.z);
    Attributes points{std::size_t{samples.x} * samples.y * samples.z, {}};
    parallelFor(points.size, [samples, box = lattice.box, positions = points.create<3>("position")](std::size_t row) {
        const glm::dvec3 steps(row % samples.x, row / samples.x % samples.y, row / samples.x / samples.y);
        positions.set(row, glm::mix(glm::dvec3(box.min), glm::dvec3(box.max), steps / glm::dvec3(samples - 1U)));
    });
    return points;
}

}  // namespace kiln
