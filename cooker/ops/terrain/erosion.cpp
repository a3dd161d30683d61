#include "ops/terrain/erosion.h"

#include "math/parallel.h"
#include "math/random.h"
#include "ops/terrain/erosion_step.h"

namespace kiln {
namespace {

/// Each row starts this far in, so that vectors stay aligned and the ring around the terrain has neighbours too.
constexpr std::size_t leftPadding = 16;
constexpr std::size_t topPadding = 2;
constexpr std::size_t bandHeight = 32;

class Eroder {
public:
    Eroder(const Terrain& terrain, const Erosion& erosion)
        : columns_(terrain.columns),
          rows_(terrain.rows),
          stride_((leftPadding + columns_ + 1 + 15) / 16 * 16),
          size_(stride_ * (rows_ + 2 * topPadding) + 2 * leftPadding) {
        expectMemory(static_cast<double>(size_) * 4 * planeCount);
        storage_ = Array<float>(size_ * planeCount);
        float* next = storage_.edit();
        parallelEach(planeCount, [&](std::size_t plane) { std::fill_n(next + plane * size_, size_, 0.0F); });
        for (float** plane : {&grid_.height, &grid_.nextHeight, &grid_.water, &grid_.load, &grid_.carried, &grid_.flow,
                              &grid_.laid, &grid_.pull, &grid_.inside}) {
            *plane = std::exchange(next, next + size_) + leftPadding;  // The first and last cells look one further.
        }
        grid_.stride = stride_;
        grid_.cell = static_cast<float>(terrain.cell);

        grid_.talus = erosion.talus;
        fill(terrain.layers.at("height").floats(), erosion.seed);
    }

    void step(float strength) {
        grid_.strength = strength;
        forEachBand([&](std::size_t first, std::size_t last) { gatherAndErode(grid_, first, last); });
        std::swap(grid_.height, grid_.nextHeight);

        forEachBand([&](std::size_t first, std::size_t last) { shareOut(grid_, first, last); });
    }

    /// A plane's values within the terrain.
    Column layerOf(float* ErosionGrid::* plane) const {
        Column layer = Column::make(Type::Float, columns_ * rows_);
        parallelFor(
            rows_,
            [&, out = layer.editFloats()](std::size_t row) {
                std::copy_n(grid_.*plane + indexOf(0, row), columns_, out + row * columns_);
            },
            bandHeight);
        return layer;
    }

    /// What the ring has caught, credited to the edge sample next to it.
    Column washedOff() const {
        Column layer{Type::Float, {Words(columns_ * rows_, 0)}};
        forEachOnRing([&, out = layer.editFloats()](std::size_t index, std::size_t column, std::size_t row) {
            out[row * columns_ + column] += grid_.laid[index];
        });
        return layer;
    }

private:
    static constexpr std::size_t planeCount = 9;

    std::size_t indexOf(std::size_t column, std::size_t row) const {
        return (row + topPadding) * stride_ + leftPadding + column;
    }

    void forEachBand(const std::function<void(std::size_t, std::size_t)>& work) const {
        parallelRanges(rows_ + 2, bandHeight,
                       [&](std::size_t first, std::size_t last) { work((first + 1) * stride_, (last + 1) * stride_); });
    }

    /// Visits each cell just outside the terrain, with the nearest sample within it.
    void forEachOnRing(const std::function<void(std::size_t index, std::size_t column, std::size_t row)>& visit) const {
        for (std::size_t row = 0; row < rows_ + 2; ++row) {
            for (std::size_t column = 0; column < columns_ + 2;
                 column += row == 0 || row == rows_ + 1 ? 1 : columns_ + 1) {
                visit(indexOf(column, row) - stride_ - 1, std::clamp<std::size_t>(column, 1, columns_) - 1,
                      std::clamp<std::size_t>(row, 1, rows_) - 1);
            }
        }
    }

    void fill(std::span<const float> heights, std::int32_t seed) {
        parallelFor(heights.size(), [&](std::size_t sample) {
            const std::size_t index = indexOf(sample % columns_, sample / columns_);
            grid_.height[index] = heights[sample];
            grid_.inside[index] = 1;
            // Without this unevenness, water on a smooth slope would run in lines along the grid.
            const float chance = Random(seed, sample).unit(0);
            grid_.pull[index] = 0.15F + chance * chance * 2.5F;
        });
        // The ring goes on with the slope and stays there: it is the level that rivers cut down to.
        forEachOnRing([&](std::size_t index, std::size_t column, std::size_t row) {
            const std::size_t edge = indexOf(column, row);
            grid_.height[index] = 2 * grid_.height[edge] - grid_.height[2 * edge - index];
            grid_.pull[index] = 1;
        });
    }

    std::size_t columns_;
    std::size_t rows_;
    std::size_t stride_;
    std::size_t size_;
    Array<float> storage_;
    ErosionGrid grid_;
};

/// Spreads a layer over its neighbours without changing its sum.
Column settled(const Terrain& terrain, Column layer) {
    const std::size_t columns = terrain.columns;
    Column spare = Column::make(Type::Float, layer.size());
    for (int pass = 0; pass < 12; ++pass) {
        parallelFor(
            terrain.rows,
            [&, from = layer.floats().data(), to = spare.editFloats()](std::size_t row) {
                const float* own = from + row * columns;
                const float* above = row > 0 ? own - columns : own;
                const float* below = row + 1 < terrain.rows ? own + columns : own;
                const auto spread = [=](std::size_t column, std::size_t left, std::size_t right) {
                    to[row * columns + column] =
                        0.2F * (own[column] + own[left] + own[right] + above[column] + below[column]);
                };
                spread(0, 0, 1);
                for (std::size_t column = 1; column + 1 < columns; ++column) {
                    spread(column, column - 1, column + 1);
                }
                spread(columns - 1, columns - 2, columns - 1);
            },
            bandHeight);
        std::swap(layer, spare);
    }
    return layer;
}

}  // namespace

Terrain eroded(Terrain terrain, const Erosion& erosion) {
    Eroder eroder(terrain, erosion);
    for (std::size_t step = 0; step < erosion.steps; ++step) {
        if (erosion.betweenSteps) {
            erosion.betweenSteps();
        }
        // The rain eases off at the end, so that the water lays down its load where it would by itself.
        const std::size_t easing = std::min<std::size_t>(erosion.steps / 4 + 1, 40);
        eroder.step(erosion.strength *
                    std::min(static_cast<float>(erosion.steps - step) / static_cast<float>(easing), 1.0F));
    }
    // What the water still carries when the rain stops comes down where it is.
    const Column carried = settled(terrain, eroder.layerOf(&ErosionGrid::carried));
    auto& layers = terrain.layers.columns;
    float* heights = (layers["height"] = eroder.layerOf(&ErosionGrid::height)).editFloats();
    float* sediment = (layers["sediment"] = eroder.layerOf(&ErosionGrid::laid)).editFloats();
    float* flow = (layers["flow"] = eroder.layerOf(&ErosionGrid::flow)).editFloats();
    parallelFor(carried.size(), [=, load = carried.floats(),
                                 area = static_cast<float>(terrain.cell * terrain.cell)](std::size_t sample) {
        heights[sample] += load[sample];
        sediment[sample] += load[sample];
        flow[sample] = std::max(flow[sample], 1.0F) * area;
    });
    layers["washed_off"] = eroder.washedOff();
    return terrain;
}

}  // namespace kiln
