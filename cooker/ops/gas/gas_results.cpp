// Turns the state of a gas into a sparse volume and a wind field.
#include "ops/gas/gas.h"

namespace kiln {
namespace {

/// Amounts up to this are stored as 0.
constexpr float faintestGasAmount = 0.002F;

/// The cells of a brick that lie inside the gas's grid, as rows along X.
struct GasBrickRows {
    GasBrickRows(const GasGrid& grid, ivec3 brick)
        : first(brick), last(glm::min(brick + brickSide, grid.counts) - 1), length(last.x - first.x + 1) {}

    ivec3 first;
    ivec3 last;
    int length;
};

bool brickHoldsGas(const GasGrid& grid, std::span<const GasArray> layers, ivec3 brick) {
    const GasBrickRows rows(grid, brick);
    for (int z = rows.first.z; z <= rows.last.z; ++z) {
        for (int y = rows.first.y; y <= rows.last.y; ++y) {
            const std::size_t rowIndex = grid.indexOf(ivec3(brick.x, y, z) + 1);
            // A whole row is counted without a branch, so that the loop vectorises.
            int filledCount = 0;
            for (const GasArray& layer : layers) {
                const float* amounts = &layer[rowIndex];
                for (int x = 0; x < rows.length; ++x) {
                    filledCount += static_cast<int>(amounts[x] > faintestGasAmount);
                }
            }
            if (filledCount > 0) {
                return true;
            }
        }
    }
    return false;
}

/// Returns the first cell of each brick in which any of the layers is more than faint.
std::vector<ivec3> bricksHoldingGas(const GasGrid& grid, std::span<const GasArray> layers) {
    constexpr std::size_t bricksPerTask = 32;
    std::vector<ivec3> bricks;
    const ivec3 lastBrick = (grid.counts - 1) / brickSide;
    forEachPlace(ivec3(0), lastBrick, [&](ivec3 place) { bricks.push_back(place * brickSide); });

    const ivec3 emptyMark(-1);
    const auto markIfEmpty = [&](std::size_t index) {
        if (!brickHoldsGas(grid, layers, bricks[index])) {
            bricks[index] = emptyMark;
        }
    };
    parallelFor(bricks.size(), markIfEmpty, bricksPerTask);
    std::erase(bricks, emptyMark);
    return bricks;
}

void copyGasBrick(const GasGrid& grid, const GasArray& layer, ivec3 brick, float* brickValues) {
    const GasBrickRows rows(grid, brick);
    for (int z = rows.first.z; z <= rows.last.z; ++z) {
        for (int y = rows.first.y; y <= rows.last.y; ++y) {
            const float* from = &layer[grid.indexOf(ivec3(brick.x, y, z) + 1)];
            const std::ptrdiff_t rowInBrick = (y - brick.y) + (z - brick.z) * brickSide;
            float* to = brickValues + rowInBrick * brickSide;
            for (int x = 0; x < rows.length; ++x) {
                to[x] = from[x] > faintestGasAmount ? from[x] : 0;
            }
        }
    }
}

/// Interpolates between the faces of one axis. `place` is measured in cells from the grid's corner.
float sampleGasFlow(const GasGrid& grid, const GasArray& faces, std::size_t axis, vec3 place) {
    // The first cell's centre has index 1, and a face lies half a cell before its cell's centre.
    place += 0.5F;
    place[static_cast<int>(axis)] += 0.5F;
    place = glm::clamp(place, vec3(1), vec3(grid.last(axis)));

    const ivec3 corner = place;
    const vec3 share = place - vec3(corner);
    const auto blendAlongX = [&](int y, int z) {
        const float* neighbours = &faces[grid.indexOf(corner + ivec3(0, y, z))];
        return glm::mix(neighbours[0], neighbours[1], share.x);
    };
    const float front = glm::mix(blendAlongX(0, 0), blendAlongX(1, 0), share.y);
    const float back = glm::mix(blendAlongX(0, 1), blendAlongX(1, 1), share.y);
    return glm::mix(front, back, share.z);
}

/// A snapshot of a gas's velocity, which blows as a FieldEffect does.
struct GasWind {
    CellGrid cells;
    GasGrid grid;
    std::shared_ptr<const Faces> velocity;

    Column operator()(const Column& positions, const Column* windSoFar) const {
        Column winds = Column::make(Type::Vec3, positions.size());
        const auto places = view<3>(positions);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            float* speeds = winds.editFloats(axis);
            parallelFor(positions.size(), [&, places, speeds](std::size_t row) {
                const vec3 placeInGrid = (places[row] - cells.corner) / cells.cell;
                const float flow = sampleGasFlow(grid, (*velocity)[axis], axis, placeInGrid);
                const float speedSoFar = windSoFar != nullptr ? windSoFar->floats(axis)[row] : 0;
                speeds[row] = flow + speedSoFar;
            });
        }
        return winds;
    }
};

}  // namespace

Volume Gas::volume(bool withFuel) const {
    constexpr std::size_t bricksPerTask = 16;
    const std::size_t layerCount = withFuel ? 3 : 2;
    std::vector<ivec3> bricks = bricksHoldingGas(grid_, std::span(layers_).first(layerCount));

    Attributes cells{.size = bricks.size() * brickCells};
    for (std::size_t layer = 0; layer < layerCount; ++layer) {
        // Bricks at the far sides reach beyond the grid, and those cells stay 0.
        Column& column = cells.columns[layerNames[layer]];
        column = {Type::Float, {Words(cells.size, 0)}};

        float* values = column.editFloats();
        const auto copyBrick = [&](std::size_t index) {
            copyGasBrick(grid_, layers_[layer], bricks[index], values + index * brickCells);
        };
        parallelFor(bricks.size(), copyBrick, bricksPerTask);
    }
    return {cells_.cell, cells_.centreOf(ivec3(0)), std::move(bricks), std::move(cells)};
}

Field Gas::wind() const {
    FieldEffect effect;
    effect.blow = GasWind{.cells = cells_, .grid = grid_, .velocity = std::make_shared<const Faces>(velocity_)};
    effect.box = cells_.box();

    Field field;
    field.effects.push_back(std::make_shared<const FieldEffect>(std::move(effect)));
    return field;
}

}  // namespace kiln
