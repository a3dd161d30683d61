// The forces on a gas: vorticity confinement, buoyancy, drag, wind and the user's own.
#include "math/portable.h"
#include "ops/gas/gas.h"

namespace kiln {
namespace {

/// Zeroes the outermost cells on all six sides of the grid.
void clearOutermostCells(const GasGrid& grid, GasArray& values) {
    const ivec3 counts = grid.counts;
    grid.forEachLayer(counts, [&](int z) {
        for (int y = 1; y <= counts.y; ++y) {
            float* row = &values[grid.indexOf({1, y, z})];
            const bool isOuterRow = y == 1 || z == 1 || y == counts.y || z == counts.z;
            if (isOuterRow) {
                std::fill_n(row, counts.x, 0.0F);
            } else {
                row[0] = 0;
                row[counts.x - 1] = 0;
            }
        }
    });
}

/// Calls `visit` with the first cell of each row along X.
template <class Visit>
void forEachGasRow(const CellGrid& cells, const Visit& visit) {
    const ivec3 lastRow(0, cells.counts.y - 1, cells.counts.z - 1);
    forEachPlace(ivec3(0), lastRow, visit);
}

}  // namespace

void Gas::pushFaces(const Faces& change) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::ptrdiff_t stride = grid_.strides[axis];
        const float* push = change[axis].data();
        float* speed = velocity_[axis].data();
        grid_.forEach(grid_.last(axis),
                      [=](std::ptrdiff_t index) { speed[index] += (push[index] + push[index - stride]) / 2; });
    }
}

void Gas::pushBy(const Column& vectors, float factor) {
    const int rowLength = cells_.counts.x;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        forEachGasRow(cells_, [&, factor](ivec3 rowStart) {
            const float* from = &vectors.floats(axis)[cells_.indexOf(rowStart)];
            float* to = &cellVectors_[axis][grid_.indexOf(rowStart + 1)];
            for (int x = 0; x < rowLength; ++x) {
                to[x] = from[x] * factor;
            }
        });
    }
    pushFaces(cellVectors_);
}

/// Fills `curl_` by central differences of the velocity at the cells' centres.
void Gas::measureCurl() {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::ptrdiff_t stride = grid_.strides[axis];
        const float* onFaces = velocity_[axis].data();
        float* atCentre = cellVectors_[axis].data();
        grid_.forEach(grid_.counts,
                      [=](std::ptrdiff_t index) { atCentre[index] = (onFaces[index] + onFaces[index + stride]) / 2; });
    }

    for (std::size_t axis = 0; axis < 3; ++axis) {
        // U and V are the two axes that follow this one.
        const std::size_t axisU = (axis + 1) % 3;
        const std::size_t axisV = (axis + 2) % 3;
        const std::ptrdiff_t strideU = grid_.strides[axisU];
        const std::ptrdiff_t strideV = grid_.strides[axisV];
        const float* speedU = cellVectors_[axisU].data();
        const float* speedV = cellVectors_[axisV].data();
        float* curl = curl_[axis].data();
        grid_.forEach(grid_.counts, [=](std::ptrdiff_t index) {
            const float changeOfV = speedV[index + strideU] - speedV[index - strideU];
            curl[index] = (changeOfV - speedU[index + strideV] + speedU[index - strideV]) / 2;
        });

        // The border holds no air, so differences with it would make up a swirl along every side.
        clearOutermostCells(grid_, curl_[axis]);
    }
}

/// Pushes each swirl on around its centre, to make up for what the grid smooths away.
void Gas::confineVorticity(float strength) {
    measureCurl();
    const float* curlX = curl_[0].data();
    const float* curlY = curl_[1].data();
    const float* curlZ = curl_[2].data();
    float* swirl = scratch_.data();
    grid_.forEach(grid_.counts, [=](std::ptrdiff_t index) {
        const float x = curlX[index];
        const float y = curlY[index];
        const float z = curlZ[index];
        swirl[index] = std::sqrt(x * x + y * y + z * z);
    });

    // The push is the cross product of the direction toward stronger swirl and the curl.
    constexpr float flatSlope = 1e-3F;
    const std::ptrdiff_t rowStride = grid_.strides[1];
    const std::ptrdiff_t layerStride = grid_.strides[2];
    float* pushX = cellVectors_[0].data();
    float* pushY = cellVectors_[1].data();
    float* pushZ = cellVectors_[2].data();
    grid_.forEach(grid_.counts, [=](std::ptrdiff_t index) {
        const float slopeX = swirl[index + 1] - swirl[index - 1];
        const float slopeY = swirl[index + rowStride] - swirl[index - rowStride];
        const float slopeZ = swirl[index + layerStride] - swirl[index - layerStride];
        const float slope = std::sqrt(slopeX * slopeX + slopeY * slopeY + slopeZ * slopeZ);
        const float scale = strength / (slope + flatSlope);
        pushX[index] = scale * (slopeY * curlZ[index] - slopeZ * curlY[index]);
        pushY[index] = scale * (slopeZ * curlX[index] - slopeX * curlZ[index]);
        pushZ[index] = scale * (slopeX * curlY[index] - slopeY * curlX[index]);
    });
    pushFaces(cellVectors_);
}

/// Heat lifts the air and smoke weighs it down. Each face takes half from each of its two cells.
void Gas::applyBuoyancy(float dt, const Rules& rules) {
    const float lift = rules.buoyancy * dt / 2;
    const float weight = rules.weight * dt / 2;
    const std::ptrdiff_t rowStride = grid_.strides[1];
    const float* density = layers_[densityLayer].data();
    const float* temperature = layers_[temperatureLayer].data();
    float* upwardSpeed = velocity_[1].data();
    grid_.forEach(grid_.last(1), [=](std::ptrdiff_t index) {
        const float rise = lift * (temperature[index] + temperature[index - rowStride]);
        const float fall = weight * (density[index] + density[index - rowStride]);
        upwardSpeed[index] += rise - fall;
    });
}

void Gas::slowAir(float share) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        float* speed = velocity_[axis].data();
        grid_.forEach(grid_.last(axis), [=](std::ptrdiff_t index) { speed[index] -= speed[index] * share; });
    }
}

Column Gas::columnOf(const GasArray& array) const {
    Column column = Column::make(Type::Float, cells_.size());
    float* values = column.editFloats();
    forEachGasRow(cells_, [&](ivec3 rowStart) {
        const float* from = &array[grid_.indexOf(rowStart + 1)];
        std::copy_n(from, cells_.counts.x, values + cells_.indexOf(rowStart));
    });
    return column;
}

void Gas::applyForces(float dt, const Rules& rules) {
    constexpr float strongestConfinement = 0.5F;
    if (rules.vorticity > 0) {
        confineVorticity(std::min(rules.vorticity * dt, strongestConfinement));
    }
    applyBuoyancy(dt, rules);

    // Drag replaces a share of the air's velocity with the wind's.
    const float dragShare = 1 - portableExp(-rules.drag * dt);
    if (dragShare > 0) {
        slowAir(dragShare);
    }
    if (!rules.wind && !rules.force) {
        return;
    }

    const Column centres = cells_.centres();
    if (rules.wind) {
        pushBy(rules.wind->at(centres), dragShare);
    }
    if (rules.force) {
        Attributes cells{.size = cells_.size()};
        cells.columns["position"] = centres;
        for (std::size_t layer = 0; layer < layers_.size(); ++layer) {
            cells.columns[layerNames[layer]] = columnOf(layers_[layer]);
        }
        pushBy(rules.force->evaluate(cells), dt);
    }
}

}  // namespace kiln
