#include "ops/terrain/erosion.h"

#include <algorithm>
#include <array>

#include "math/parallel.h"
#include "math/random.h"
#include "ops/terrain/erosion_step.h"

namespace kiln {
namespace {

constexpr std::size_t erosionRowsPerTask = 32;

/// Owns the planes of an `ErosionGrid`, and runs steps on them.
class Eroder {
public:
    Eroder(const Terrain& terrain, const Erosion& erosion) : columns_(terrain.columns), rows_(terrain.rows) {
        // A row holds its padding, its samples and one cell of the ring, rounded up to whole vectors.
        const std::size_t usedWidth = leftPadding + columns_ + 1;
        grid_.stride = (usedWidth + widestVector - 1) / widestVector * widestVector;
        grid_.cell = static_cast<float>(terrain.cell);
        grid_.talus = erosion.talus;

        allocatePlanes();
        loadTerrain(terrain.layers.at("height").floats(), erosion.seed);
        loadRing();
    }

    const ErosionGrid& grid() const { return grid_; }

    void step(float strength) {
        grid_.strength = strength;
        runPass(gatherAndErode);
        std::swap(grid_.height, grid_.nextHeight);
        runPass(shareOut);
    }

    /// The values of one of the grid's planes within the terrain.
    Column layerOf(const float* plane) const {
        Column layer = Column::make(Type::Float, columns_ * rows_);
        float* out = layer.editFloats();
        const auto copyRow = [&, out](std::size_t row) {
            std::copy_n(plane + indexOf(0, row), columns_, out + row * columns_);
        };
        parallelFor(rows_, copyRow, erosionRowsPerTask);
        return layer;
    }

    /// The sediment that each cell of the ring has caught, credited to the nearest sample.
    Column washedOff() const {
        Column layer{.type = Type::Float, .components = {Words(columns_ * rows_, 0)}};
        float* out = layer.editFloats();
        for (const RingCell& cell : ringCells()) {
            out[cell.nearestRow * columns_ + cell.nearestColumn] += grid_.laid[cell.index];
        }
        return layer;
    }

private:
    static constexpr std::size_t widestVector = 16;
    /// This keeps vectors aligned, and gives the ring's cells neighbours too.
    static constexpr std::size_t leftPadding = widestVector;
    /// Above and below the terrain are one row of the ring, and one row of its neighbours.
    static constexpr std::size_t paddingRows = 2;

    /// A cell just outside the terrain.
    struct RingCell {
        std::size_t index;
        std::size_t nearestColumn;
        std::size_t nearestRow;
    };

    /// Where a sample of the terrain is in each plane.
    std::size_t indexOf(std::size_t column, std::size_t row) const {
        return (row + paddingRows) * grid_.stride + leftPadding + column;
    }

    void allocatePlanes() {
        const std::array planes{&grid_.height, &grid_.nextHeight, &grid_.water, &grid_.load,  &grid_.carried,
                                &grid_.flow,   &grid_.laid,       &grid_.pull,  &grid_.inside};

        // The first and last cells of a pass look one float past the rows, so each plane has a margin at both ends.
        constexpr std::size_t margin = widestVector;
        const std::size_t planeSize = grid_.stride * (rows_ + 2 * paddingRows) + 2 * margin;
        expectMemory(static_cast<double>(planeSize) * sizeof(float) * static_cast<double>(planes.size()));
        storage_ = Array<float>(planeSize * planes.size());

        float* const storage = storage_.edit();
        parallelEach(planes.size(),
                     [&](std::size_t plane) { std::fill_n(storage + plane * planeSize, planeSize, 0.0F); });
        for (std::size_t plane = 0; plane < planes.size(); ++plane) {
            *planes[plane] = storage + plane * planeSize + margin;
        }
    }

    void loadTerrain(std::span<const float> heights, std::int32_t seed) {
        // Without an uneven pull, water on a smooth slope would run in lines along the grid.
        constexpr float leastPull = 0.15F;
        constexpr float pullRange = 2.5F;
        parallelFor(heights.size(), [&](std::size_t sample) {
            const std::size_t index = indexOf(sample % columns_, sample / columns_);
            const float chance = Random(seed, sample).unit(0);
            grid_.height[index] = heights[sample];
            grid_.inside[index] = 1;
            grid_.pull[index] = leastPull + chance * chance * pullRange;
        });
    }

    /// The ring continues the terrain's slope and never moves, so it is the level that rivers cut down to.
    void loadRing() {
        for (const RingCell& cell : ringCells()) {
            const std::size_t edge = indexOf(cell.nearestColumn, cell.nearestRow);
            const std::size_t oppositeOfCell = 2 * edge - cell.index;
            grid_.height[cell.index] = 2 * grid_.height[edge] - grid_.height[oppositeOfCell];
            grid_.pull[cell.index] = 1;
        }
    }

    /// `x` and `y` count from the ring's corner, so each is one more than the terrain's column or row.
    RingCell ringCellAt(std::size_t x, std::size_t y) const {
        const std::size_t ringCorner = indexOf(0, 0) - grid_.stride - 1;
        return {
            .index = ringCorner + y * grid_.stride + x,
            .nearestColumn = std::clamp<std::size_t>(x, 1, columns_) - 1,
            .nearestRow = std::clamp<std::size_t>(y, 1, rows_) - 1,
        };
    }

    std::vector<RingCell> ringCells() const {
        const std::size_t lastX = columns_ + 1;
        const std::size_t lastY = rows_ + 1;
        std::vector<RingCell> cells;
        for (std::size_t x = 0; x <= lastX; ++x) {
            cells.push_back(ringCellAt(x, 0));
        }
        for (std::size_t y = 1; y < lastY; ++y) {
            cells.push_back(ringCellAt(0, y));
            cells.push_back(ringCellAt(lastX, y));
        }
        for (std::size_t x = 0; x <= lastX; ++x) {
            cells.push_back(ringCellAt(x, lastY));
        }
        return cells;
    }

    /// A pass covers the terrain's rows and the ring's two, which start one row into the planes.
    void runPass(void (*pass)(const ErosionGrid&, std::size_t, std::size_t)) const {
        parallelRanges(rows_ + 2, erosionRowsPerTask, [&](std::size_t firstRow, std::size_t lastRow) {
            pass(grid_, (firstRow + 1) * grid_.stride, (lastRow + 1) * grid_.stride);
        });
    }

    std::size_t columns_;
    std::size_t rows_;
    Array<float> storage_;
    ErosionGrid grid_;
};

/// Averages each sample of a row with its four neighbours. At an edge, a sample stands in for its missing neighbour.
void diffuseLayerRow(const Terrain& terrain, const float* from, float* to, std::size_t row) {
    const std::size_t columns = terrain.columns;
    const float* own = from + row * columns;
    const float* above = row > 0 ? own - columns : own;
    const float* below = row + 1 < terrain.rows ? own + columns : own;
    float* out = to + row * columns;
    const auto average = [=](std::size_t column, std::size_t left, std::size_t right) {
        return 0.2F * (own[column] + own[left] + own[right] + above[column] + below[column]);
    };

    const std::size_t last = columns - 1;
    out[0] = average(0, 0, 1);
    for (std::size_t column = 1; column < last; ++column) {
        out[column] = average(column, column - 1, column + 1);
    }
    out[last] = average(last, last - 1, last);
}

/// Spreads a layer over its neighbours without changing its sum.
Column diffusedLayer(const Terrain& terrain, Column layer) {
    constexpr int passes = 12;
    Column next = Column::make(Type::Float, layer.size());
    for (int pass = 0; pass < passes; ++pass) {
        const float* from = layer.floats().data();
        float* to = next.editFloats();
        const auto diffuseRow = [&](std::size_t row) { diffuseLayerRow(terrain, from, to, row); };
        parallelFor(terrain.rows, diffuseRow, erosionRowsPerTask);
        std::swap(layer, next);
    }
    return layer;
}

/// The rain eases off at the end, so that the water lays down its load where it would by itself.
float erosionStrengthAt(const Erosion& erosion, std::size_t step) {
    constexpr std::size_t mostEasingSteps = 40;
    const std::size_t easingSteps = std::min(erosion.steps / 4 + 1, mostEasingSteps);
    const std::size_t stepsLeft = erosion.steps - step;
    const float share = static_cast<float>(stepsLeft) / static_cast<float>(easingSteps);
    return erosion.strength * std::min(share, 1.0F);
}

}  // namespace

Terrain eroded(Terrain terrain, const Erosion& erosion) {
    Eroder eroder(terrain, erosion);
    for (std::size_t step = 0; step < erosion.steps; ++step) {
        if (erosion.betweenSteps) {
            erosion.betweenSteps();
        }
        eroder.step(erosionStrengthAt(erosion, step));
    }

    // What the water still carries when the rain stops comes down where it is.
    const ErosionGrid& grid = eroder.grid();
    const Column carried = diffusedLayer(terrain, eroder.layerOf(grid.carried));
    auto& layers = terrain.layers.columns;
    layers["height"] = eroder.layerOf(grid.height);
    layers["sediment"] = eroder.layerOf(grid.laid);
    layers["flow"] = eroder.layerOf(grid.flow);

    const std::span<const float> loads = carried.floats();
    float* heights = layers.at("height").editFloats();
    float* sediment = layers.at("sediment").editFloats();
    float* flow = layers.at("flow").editFloats();
    const auto cellArea = static_cast<float>(terrain.cell * terrain.cell);
    parallelFor(loads.size(), [=](std::size_t sample) {
        heights[sample] += loads[sample];
        sediment[sample] += loads[sample];
        flow[sample] = std::max(flow[sample], 1.0F) * cellArea;
    });

    layers["washed_off"] = eroder.washedOff();
    return terrain;
}

}  // namespace kiln
