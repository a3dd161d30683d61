#include "ops/gas/gas.h"

#include <bit>

#include "math/portable.h"

namespace kiln {
namespace {

constexpr float fastestGasSpeed = 1e5F;

std::array<GasArray, 3> threeGasArrays(const GasGrid& grid) { return {grid.array(), grid.array(), grid.array()}; }

/// How many cells the flow can carry anything in one step, along each axis.
ivec3 furthestCarry(const GasGrid& grid, const Faces& velocity, float reach) {
    ivec3 furthest(0);
    parallelEach(velocity.size(), [&](std::size_t axis) {
        const FloatRange speeds = rangeOf(velocity[axis]);
        const float cells = std::max(-speeds.low, speeds.high) * std::abs(reach);
        const int wholeSide = grid.counts[static_cast<int>(axis)];
        // One more cell is for the blend, and one for rounding.
        const bool staysNear = speeds.finite && cells < static_cast<float>(wholeSide);
        furthest[static_cast<int>(axis)] = staysNear ? static_cast<int>(cells) + 2 : wholeSide;
    });
    return furthest;
}

/// The rows that are within `margin` of any that is not all zeros.
CellRange rowsAround(const GasGrid& grid, const GasArray& quantity, ivec3 margin) {
    std::vector<CellRange> layers(static_cast<std::size_t>(grid.counts.z) + 1, {grid.counts + 1, ivec3(0)});
    grid.forEachLayer(grid.counts, [&](int z) {
        CellRange& layer = layers[static_cast<std::size_t>(z)];
        for (int y = 1; y <= grid.counts.y; ++y) {
            const float* row = &quantity[grid.indexOf({1, y, z})];
            std::uint32_t bits = 0;
            for (int x = 0; x < grid.counts.x; ++x) {
                bits |= std::bit_cast<std::uint32_t>(row[x]);
            }
            if (bits != 0) {
                layer = {glm::min(layer.first, ivec3(1, y, z)), ivec3(grid.counts.x, y, z)};
            }
        }
    });

    CellRange all = layers.front();
    for (const CellRange& layer : layers) {
        all = {glm::min(all.first, layer.first), glm::max(all.last, layer.last)};
    }
    return {glm::max(all.first - margin, ivec3(1)), glm::min(all.last + margin, grid.counts)};
}

}  // namespace

Gas::Gas(const CellGrid& cells, bool hasGround)
    : cells_(cells),
      grid_(cells.counts),
      hasGround_(hasGround),
      velocity_(threeGasArrays(grid_)),
      nextVelocity_(threeGasArrays(grid_)),
      cellVectors_(threeGasArrays(grid_)),
      curl_(threeGasArrays(grid_)),
      layers_(threeGasArrays(grid_)),
      scratch_(grid_.array()),
      advection_(grid_) {}

std::size_t Gas::solverIndexOf(std::uint32_t cell) const { return grid_.indexOf(cells_.placeOf(cell) + 1); }

void Gas::blockCells(const Value& obstacle, const CoverageOptions& options) {
    const Coverage coverage = coverageOf(obstacle, cells_, options);
    for (const std::uint32_t cell : coverage.cells) {
        air_[solverIndexOf(cell)] = 0;
    }
}

void Gas::setObstacles(std::span<const Value> obstacles) {
    if (pressure_ && std::ranges::equal(obstacles, obstacles_)) {
        return;
    }
    obstacles_.assign(obstacles.begin(), obstacles.end());

    air_.assign(scratch_.size(), 1);
    for (const Value& obstacle : obstacles) {
        blockCells(obstacle, {.solid = true});
        // A wall may be thinner than a cell, so a mesh also blocks the cells that it passes through.
        if (obstacle.geometry()) {
            blockCells(obstacle, {.solid = false});
        }
    }
    if (hasGround_) {
        const ivec3 lastOfGround(grid_.counts.x + 1, 0, grid_.counts.z + 1);
        forEachPlace(ivec3(0), lastOfGround, [&](ivec3 place) { air_[grid_.indexOf(place)] = 0; });
    }

    open_ = threeGasArrays(grid_);
    const float* air = air_.data();
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::ptrdiff_t stride = grid_.strides[axis];
        float* open = open_[axis].data();
        grid_.forEach(grid_.last(axis), [=](std::ptrdiff_t index) { open[index] = air[index] * air[index - stride]; });
    }
    pressure_.emplace(grid_, open_);
}

void Gas::advect(float dt) {
    const float reach = dt / cells_.cell;
    const ivec3 furthest = furthestCarry(grid_, velocity_, reach);
    for (std::size_t layer = 0; layer < layers_.size(); ++layer) {
        if (isLayerUsed_[layer]) {
            // Smoke mostly fills a small part of its box.
            const CellRange range = rowsAround(grid_, layers_[layer], furthest);
            advection_.carry(layers_[layer], GasGrid::atCentres, velocity_, reach, range, scratch_);
            layers_[layer].swap(scratch_);
        }
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        advection_.carry(velocity_[axis], axis, velocity_, reach, {ivec3(1), grid_.last(axis)}, nextVelocity_[axis]);
    }
    velocity_.swap(nextVelocity_);
}

void Gas::emit(const Source& source) {
    for (std::size_t row = 0; row < source.cells.size(); ++row) {
        const std::size_t index = solverIndexOf(source.cells[row]);
        for (std::size_t layer = 0; layer < layers_.size(); ++layer) {
            float& amount = layers_[layer][index];
            amount = std::max(amount, source.amounts[layer].floats()[row]);
            if (amount > 0) {
                isLayerUsed_[layer] = true;
            }
        }
        if (!source.velocity) {
            continue;
        }
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const float speed = source.velocity->floats(axis)[row];
            const auto stride = static_cast<std::size_t>(grid_.strides[axis]);
            velocity_[axis][index] = speed;
            velocity_[axis][index + stride] = speed;
        }
    }

    // Burning fuel makes both soot and heat.
    if (isLayerUsed_[fuelLayer]) {
        isLayerUsed_.fill(true);
    }
}

/// Burns fuel, lets heat and smoke decay, and empties the cells of obstacles.
void Gas::react(float dt, const Rules& rules) {
    const float burnShare = 1 - portableExp(-rules.burn * dt);
    const float heatKept = portableExp(-rules.cooling * dt);
    const float densityKept = portableExp(-rules.fade * dt);
    const float ignition = rules.ignition;
    const float heat = rules.heat;
    const float soot = rules.soot;

    const float* air = air_.data();
    float* density = layers_[densityLayer].data();
    float* temperature = layers_[temperatureLayer].data();
    float* fuel = layers_[fuelLayer].data();
    grid_.forEach(grid_.counts, [=](std::ptrdiff_t index) {
        const float share = temperature[index] >= ignition ? burnShare : 0.0F;
        const float burnt = fuel[index] * share;
        density[index] = (density[index] * densityKept + soot * burnt) * air[index];
        temperature[index] = (temperature[index] * heatKept + heat * burnt) * air[index];
        fuel[index] = (fuel[index] - burnt) * air[index];
    });
}

/// Caps the speed on every face, and stops the air at closed faces.
void Gas::limitVelocities() {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const float* open = open_[axis].data();
        float* speed = velocity_[axis].data();
        grid_.forEach(grid_.last(axis), [=](std::ptrdiff_t index) {
            const float capped = std::clamp(speed[index], -fastestGasSpeed, fastestGasSpeed);
            speed[index] = capped * open[index];
        });
    }
}

void Gas::advance(float dt, const Source& source, const Rules& rules) {
    advect(dt);
    emit(source);
    react(dt, rules);
    applyForces(dt, rules);
    limitVelocities();
    pressure_.value().project(velocity_);
}

}  // namespace kiln
