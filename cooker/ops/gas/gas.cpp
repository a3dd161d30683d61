#include "ops/gas/gas.h"

#include "math/portable.h"

namespace kiln {
namespace {

constexpr std::array layerNames{"density", "temperature", "fuel"};

Faces facesOf(const GasGrid& grid) { return {grid.array(), grid.array(), grid.array()}; }

/// Between the faces of one axis. `place` counts cells from the grid's corner.
float flowAt(const GasGrid& grid, const GasArray& faces, std::size_t axis, vec3 place) {
    place += 0.5F;
    place[static_cast<int>(axis)] += 0.5F;
    place = glm::clamp(place, vec3(1), vec3(grid.last(axis)));
    const ivec3 first = place;
    const vec3 share = place - vec3(first);
    const auto row = [&](int y, int z) {
        const float* pair = &faces[grid.indexOf(first + ivec3(0, y, z))];
        return glm::mix(pair[0], pair[1], share.x);
    };
    return glm::mix(glm::mix(row(0, 0), row(1, 0), share.y), glm::mix(row(0, 1), row(1, 1), share.y), share.z);
}

}  // namespace

Gas::Gas(const CellGrid& cells, bool hasGround)
    : cells_(cells),
      grid_(cells.counts),
      hasGround_(hasGround),
      velocity_(facesOf(grid_)),
      moved_(facesOf(grid_)),
      centred_(facesOf(grid_)),
      curl_(facesOf(grid_)),
      amounts_(facesOf(grid_)),
      spare_(grid_.array()),
      advection_(grid_) {}

void Gas::setObstacles(std::span<const Value> obstacles) {
    if (pressure_ && std::ranges::equal(obstacles, obstacles_)) {
        return;
    }
    obstacles_.assign(obstacles.begin(), obstacles.end());
    air_.assign(spare_.size(), 1);
    for (const Value& obstacle : obstacles) {
        // A wall may be thinner than a cell, so a mesh also blocks the cells that it passes through.
        for (const bool solid : obstacle.geometry() ? std::vector{true, false} : std::vector{true}) {
            std::ranges::for_each(coverageOf(obstacle, cells_, {solid}).cells,
                                  [&](std::uint32_t cell) { air_[grid_.indexOf(cells_.placeOf(cell) + 1)] = 0; });
        }
    }
    forEachPlace(ivec3(0), {grid_.counts.x + 1, hasGround_ ? 0 : -1, grid_.counts.z + 1},
                 [&](ivec3 place) { air_[grid_.indexOf(place)] = 0; });
    open_ = facesOf(grid_);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        grid_.forEach(grid_.last(axis), [back = grid_.strides[axis], air = air_.data(), out = open_[axis].data()](
                                            std::ptrdiff_t at) { out[at] = air[at] * air[at - back]; });
    }
    pressure_.emplace(grid_, open_);
}

void Gas::emit(const Source& source) {
    for (std::size_t row = 0; row < source.cells.size(); ++row) {
        const std::size_t index = grid_.indexOf(cells_.placeOf(source.cells[row]) + 1);
        for (std::size_t kind = 0; kind < 3; ++kind) {
            amounts_[kind][index] = std::max(amounts_[kind][index], source.amounts[kind].floats()[row]);
            isUsed_[kind] = isUsed_[kind] || amounts_[kind][index] > 0;
        }
        for (std::size_t axis = 0; source.velocity && axis < 3; ++axis) {
            velocity_[axis][index] = velocity_[axis][index + static_cast<std::size_t>(grid_.strides[axis])] =
                source.velocity->floats(axis)[row];
        }
    }
    if (isUsed_[fuel]) {
        isUsed_.fill(true);
    }
}

void Gas::react(float dt, const Rules& rules) {
    grid_.forEach(grid_.counts, [burning = 1 - portableExp(-rules.burn * dt), warm = portableExp(-rules.cooling * dt),
                                 thick = portableExp(-rules.fade * dt), ignition = rules.ignition, heat = rules.heat,
                                 soot = rules.soot, air = air_.data(), d = amounts_[density].data(),
                                 t = amounts_[temperature].data(), f = amounts_[fuel].data()](std::ptrdiff_t at) {
        const float burnt = f[at] * (t[at] >= ignition ? burning : 0.0F);
        d[at] = (d[at] * thick + soot * burnt) * air[at];
        t[at] = (t[at] * warm + heat * burnt) * air[at];
        f[at] = (f[at] - burnt) * air[at];
    });
}

void Gas::push(const Faces& change) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        grid_.forEach(grid_.last(axis),
                      [back = grid_.strides[axis], by = change[axis].data(),
                       out = velocity_[axis].data()](std::ptrdiff_t at) { out[at] += (by[at] + by[at - back]) / 2; });
    }
}

// Pushes each swirl on around its centre, to make up for what the grid smooths away.
void Gas::confineVorticity(float strength) {
    const auto strides = grid_.strides;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        grid_.forEach(grid_.counts, [ahead = strides[axis], in = velocity_[axis].data(), out = centred_[axis].data()](
                                        std::ptrdiff_t at) { out[at] = (in[at] + in[at + ahead]) / 2; });
    }
    // The border holds no air, so differences with it would make up a swirl along every side.
    const auto clearRim = [&](GasArray& values) {
        grid_.forEachLayer(grid_.counts, [&](int z) {
            for (int y = 1; y <= grid_.counts.y; ++y) {
                float* row = &values[grid_.indexOf({1, y, z})];
                std::fill_n(row, y == 1 || z == 1 || y == grid_.counts.y || z == grid_.counts.z ? grid_.counts.x : 1,
                            0.0F);
                row[grid_.counts.x - 1] = 0;
            }
        });
    };
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::size_t next = (axis + 1) % 3;
        const std::size_t last = (axis + 2) % 3;
        grid_.forEach(grid_.counts, [toNext = strides[next], toLast = strides[last], a = centred_[last].data(),
                                     b = centred_[next].data(), out = curl_[axis].data()](std::ptrdiff_t at) {
            out[at] = (a[at + toNext] - a[at - toNext] - b[at + toLast] + b[at - toLast]) / 2;
        });
        clearRim(curl_[axis]);
    }
    const float* x = curl_[0].data();
    const float* y = curl_[1].data();
    const float* z = curl_[2].data();
    grid_.forEach(grid_.counts, [=, out = spare_.data()](std::ptrdiff_t at) {
        out[at] = std::sqrt(x[at] * x[at] + y[at] * y[at] + z[at] * z[at]);
    });
    grid_.forEach(grid_.counts,
                  [=, row = strides[1], layer = strides[2], swirl = spare_.data(), outX = centred_[0].data(),
                   outY = centred_[1].data(), outZ = centred_[2].data()](std::ptrdiff_t at) {
                      const float inX = swirl[at + 1] - swirl[at - 1];
                      const float inY = swirl[at + row] - swirl[at - row];
                      const float inZ = swirl[at + layer] - swirl[at - layer];
                      const float scale = strength / (std::sqrt(inX * inX + inY * inY + inZ * inZ) + 1e-3F);
                      outX[at] = scale * (inY * z[at] - inZ * y[at]);
                      outY[at] = scale * (inZ * x[at] - inX * z[at]);
                      outZ[at] = scale * (inX * y[at] - inY * x[at]);
                  });
    push(centred_);
}

Column Gas::packed(std::span<const GasArray> arrays) const {
    Column column = Column::make(graphs::floatsOfWidth(arrays.size()), cells_.size());
    for (std::size_t component = 0; const GasArray& array : arrays) {
        forEachPlace(ivec3(0), {0, cells_.counts.y - 1, cells_.counts.z - 1},
                     [&, out = column.editFloats(component++)](ivec3 row) {
                         std::copy_n(&array[grid_.indexOf(row + 1)], cells_.counts.x, out + cells_.indexOf(row));
                     });
    }
    return column;
}

void Gas::applyForces(float dt, const Rules& rules) {
    if (rules.vorticity > 0) {
        confineVorticity(std::min(rules.vorticity * dt, 0.5F));
    }
    grid_.forEach(grid_.last(1), [lift = rules.buoyancy * dt / 2, weight = rules.weight * dt / 2,
                                  below = grid_.strides[1], d = amounts_[density].data(),
                                  t = amounts_[temperature].data(), out = velocity_[1].data()](std::ptrdiff_t at) {
        out[at] += lift * (t[at] + t[at - below]) - weight * (d[at] + d[at - below]);
    });
    const auto pushBy = [&](const Column& vectors, float factor) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            forEachPlace(ivec3(0), {0, cells_.counts.y - 1, cells_.counts.z - 1}, [&](ivec3 row) {
                const float* in = &vectors.floats(axis)[cells_.indexOf(row)];
                std::transform(in, in + cells_.counts.x, &centred_[axis][grid_.indexOf(row + 1)],
                               [factor](float value) { return value * factor; });
            });
        }
        push(centred_);
    };
    const float caught = 1 - portableExp(-rules.drag * dt);
    for (std::size_t axis = 0; caught > 0 && axis < 3; ++axis) {
        grid_.forEach(grid_.last(axis),
                      [caught, out = velocity_[axis].data()](std::ptrdiff_t at) { out[at] -= out[at] * caught; });
    }
    const Column centres = rules.wind || rules.force ? cells_.centres() : Column();
    if (rules.wind) {
        pushBy(rules.wind->at(centres), caught);
    }
    if (rules.force) {
        Attributes all{cells_.size(), {{"position", centres}}};
        for (std::size_t kind = 0; kind < 3; ++kind) {
            all.columns[layerNames[kind]] = packed({&amounts_[kind], 1});
        }
        pushBy(rules.force->evaluate(all), dt);
    }
}

void Gas::advance(float dt, const Source& source, const Rules& rules) {
    const float reach = dt / cells_.cell;
    for (std::size_t kind = 0; kind < 3; ++kind) {
        if (isUsed_[kind]) {
            advection_.carry(amounts_[kind], 3, velocity_, reach, spare_);
            amounts_[kind].swap(spare_);
        }
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        advection_.carry(velocity_[axis], axis, velocity_, reach, moved_[axis]);
    }
    velocity_.swap(moved_);
    emit(source);
    react(dt, rules);
    applyForces(dt, rules);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        grid_.forEach(grid_.last(axis), [open = open_[axis].data(), out = velocity_[axis].data()](std::ptrdiff_t at) {
            out[at] = std::min(std::max(out[at], -1e5F), 1e5F) * open[at];
        });
    }
    pressure_.value().project(velocity_);
}

Volume Gas::volume(bool withFuel) const {
    constexpr float faintest = 0.002F;
    const std::size_t kinds = withFuel ? 3 : 2;
    const auto forEachRowOf = [&](ivec3 brick, const auto& visit) {
        const ivec3 last = glm::min(brick + brickSide, cells_.counts) - 1;
        forEachPlace(brick, {brick.x, last.y, last.z},
                     [&](ivec3 row) { visit(row, static_cast<std::size_t>(last.x - brick.x) + 1); });
    };
    std::vector<ivec3> bricks;
    forEachPlace(ivec3(0), (cells_.counts - 1) / brickSide, [&](ivec3 place) { bricks.push_back(place * brickSide); });
    const ivec3 empty(-1);
    parallelFor(
        bricks.size(),
        [&](std::size_t at) {
            int filled = 0;
            forEachRowOf(bricks[at], [&](ivec3 row, std::size_t count) {
                for (std::size_t kind = 0; kind < kinds && filled == 0; ++kind) {
                    std::for_each_n(&amounts_[kind][grid_.indexOf(row + 1)], count,
                                    [&](float amount) { filled += amount > faintest ? 1 : 0; });
                }
            });
            bricks[at] = filled > 0 ? bricks[at] : empty;
        },
        32);
    std::erase(bricks, empty);
    Attributes layers{bricks.size() * brickCells, {}};
    for (std::size_t kind = 0; kind < kinds; ++kind) {
        float* all = (layers.columns[layerNames[kind]] = layers.get("")).editFloats();
        parallelFor(
            bricks.size(),
            [&](std::size_t at) {
                forEachRowOf(bricks[at], [&](ivec3 row, std::size_t count) {
                    const float* in = &amounts_[kind][grid_.indexOf(row + 1)];
                    std::transform(in, in + count,
                                   all + at * brickCells + (row.y - bricks[at].y) * 8L + (row.z - bricks[at].z) * 64L,
                                   [](float amount) { return amount > faintest ? amount : 0; });
                });
            },
            16);
    }
    return {cells_.cell, cells_.centreOf(ivec3(0)), std::move(bricks), std::move(layers)};
}

Field Gas::wind() const {
    const auto blow = [cells = cells_, grid = grid_, faces = std::make_shared<const Faces>(velocity_)](
                          const Column& positions, const Column* before) {
        Column winds = Column::make(Type::Vec3, positions.size());
        for (std::size_t axis = 0; axis < 3; ++axis) {
            parallelFor(positions.size(),
                        [&, places = view<3>(positions), out = winds.editFloats(axis)](std::size_t row) {
                            out[row] = flowAt(grid, (*faces)[axis], axis, (places[row] - cells.corner) / cells.cell) +
                                       (before != nullptr ? before->floats(axis)[row] : 0);
                        });
        }
        return winds;
    };
    return {{std::make_shared<const FieldEffect>(FieldEffect{blow, cells_.box(), {}})}, {}};
}

}  // namespace kiln
