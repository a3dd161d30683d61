#include "values/terrain.h"

#include <numeric>

#include "math/parallel.h"

namespace kiln {
namespace {

/// Derivatives of a terrain's heights by finite differences.
class HeightDerivatives {
public:
    explicit HeightDerivatives(const Terrain& terrain)
        : heights_(terrain.layers.at("height").floats().data()),
          columns_(terrain.columns),
          rows_(terrain.rows),
          cell_(static_cast<float>(terrain.cell)) {}

    vec2 gradient(std::size_t sample) const {
        return {firstDerivative(sample, neighboursInX(sample)), firstDerivative(sample, neighboursInZ(sample))};
    }

    float curvature(std::size_t sample) const {
        return -secondDerivative(sample, neighboursInX(sample)) - secondDerivative(sample, neighboursInZ(sample));
    }

private:
    /// The neighbours that a sample has along one axis. They are `stride` samples away in memory.
    struct Neighbours {
        bool hasPrevious;
        bool hasNext;
        std::size_t stride;
    };

    Neighbours neighboursInX(std::size_t sample) const {
        const std::size_t column = sample % columns_;
        return {.hasPrevious = column > 0, .hasNext = column + 1 < columns_, .stride = 1};
    }

    Neighbours neighboursInZ(std::size_t sample) const {
        const std::size_t row = sample / columns_;
        return {.hasPrevious = row > 0, .hasNext = row + 1 < rows_, .stride = columns_};
    }

    /// The difference is central, or one-sided at the terrain's edge.
    float firstDerivative(std::size_t sample, Neighbours neighbours) const {
        const std::size_t previous = neighbours.hasPrevious ? sample - neighbours.stride : sample;
        const std::size_t next = neighbours.hasNext ? sample + neighbours.stride : sample;
        const int cellsApart = int{neighbours.hasPrevious} + int{neighbours.hasNext};
        return (heights_[next] - heights_[previous]) / (static_cast<float>(cellsApart) * cell_);
    }

    /// The second derivative is 0 at the terrain's edge.
    float secondDerivative(std::size_t sample, Neighbours neighbours) const {
        if (!neighbours.hasPrevious || !neighbours.hasNext) {
            return 0;
        }
        const float previous = heights_[sample - neighbours.stride];
        const float next = heights_[sample + neighbours.stride];
        return (previous + next - 2 * heights_[sample]) / (cell_ * cell_);
    }

    const float* heights_;
    std::size_t columns_;
    std::size_t rows_;
    float cell_;
};

/// Orders samples from the highest down. Samples of equal height go by their index.
struct SampleByHeight {
    float height;
    std::uint32_t sample;

    bool operator<(const SampleByHeight& other) const {
        return height > other.height || (height == other.height && sample < other.sample);
    }
};

std::vector<SampleByHeight> samplesFromHighestDown(std::span<const float> heights) {
    std::vector<SampleByHeight> order(heights.size());
    for (std::uint32_t sample = 0; sample < order.size(); ++sample) {
        order[sample] = {heights[sample], sample};
    }
    std::sort(order.begin(), order.end());
    return order;
}

/// Shares the area that drains through one sample among its lower neighbours, by the square of the slope to each.
void drainToLowerNeighbours(const Terrain& terrain, std::span<const float> heights, std::size_t sample, float* areas) {
    struct Outlet {
        std::size_t sample = 0;
        float weight = 0;
    };

    // The outlets are the 3 by 3 samples around this one. Those off the grid or not lower keep a weight of 0.
    std::array<Outlet, 9> outlets{};
    float totalWeight = 0;
    for (std::size_t index = 0; index < outlets.size(); ++index) {
        // A step before column or row 0 wraps around to a huge number, so one comparison checks both edges.
        const std::size_t column = sample % terrain.columns + index % 3 - 1;
        const std::size_t row = sample / terrain.columns + index / 3 - 1;
        if (column >= terrain.columns || row >= terrain.rows) {
            continue;
        }

        const std::size_t neighbour = row * terrain.columns + column;
        const float drop = std::max(heights[sample] - heights[neighbour], 0.0F);
        const bool isDiagonal = index % 2 == 0;
        const float inverseSquaredDistance = isDiagonal ? 0.5F : 1.0F;
        outlets[index] = {neighbour, drop * drop * inverseSquaredDistance};
        totalWeight += outlets[index].weight;
    }

    for (const Outlet& outlet : outlets) {
        if (outlet.weight > 0) {
            areas[outlet.sample] += areas[sample] * (outlet.weight / totalWeight);
        }
    }
}

/// Returns the area that drains through each sample.
Column deriveFlowLayer(const Terrain& terrain) {
    const std::span<const float> heights = terrain.layers.at("height").floats();
    const std::vector<SampleByHeight> order = samplesFromHighestDown(heights);

    Column flow = Column::make(Type::Float, heights.size());
    float* areas = flow.editFloats();
    const auto cellArea = static_cast<float>(terrain.cell * terrain.cell);
    std::fill_n(areas, heights.size(), cellArea);

    for (const SampleByHeight& entry : order) {
        drainToLowerNeighbours(terrain, heights, entry.sample, areas);
    }
    return flow;
}

Column derivePositionLayer(const Terrain& terrain) {
    const std::span<const float> heights = terrain.layers.at("height").floats();
    Column column = Column::make(Type::Vec3, terrain.layers.size);
    const auto positions = edit<3>(column);
    parallelFor(column.size(), [&terrain, heights, positions](std::size_t sample) {
        const vec2 place = terrain.placeOf(sample);
        positions.set(sample, {place.x, heights[sample], place.y});
    });
    return column;
}

Column deriveNormalLayer(const Terrain& terrain) {
    const HeightDerivatives derivatives(terrain);
    Column column = Column::make(Type::Vec3, terrain.layers.size);
    const auto normals = edit<3>(column);
    parallelFor(column.size(), [derivatives, normals](std::size_t sample) {
        const vec2 gradient = derivatives.gradient(sample);
        const vec3 normal = normalizeOr({-gradient.x, 1, -gradient.y}, {0, 1, 0});
        normals.set(sample, normal + 0.0F);  // Adding 0 turns -0 into 0.
    });
    return column;
}

/// The UVs run from 0 to 1 inside the margin.
Column deriveUvLayer(const Terrain& terrain) {
    const std::size_t columns = terrain.columns;
    const auto margin = static_cast<float>(terrain.margin);
    const vec2 innerCells(columns - 1 - 2 * terrain.margin, terrain.rows - 1 - 2 * terrain.margin);

    Column column = Column::make(Type::Vec2, terrain.layers.size);
    const auto uvs = edit<2>(column);
    parallelFor(column.size(), [columns, margin, innerCells, uvs](std::size_t sample) {
        const vec2 cellsFromCorner(sample % columns, sample / columns);
        uvs.set(sample, (cellsFromCorner - margin) / innerCells);
    });
    return column;
}

Column deriveSlopeLayer(const Terrain& terrain) {
    const HeightDerivatives derivatives(terrain);
    Column column = Column::make(Type::Float, terrain.layers.size);
    float* slopes = column.editFloats();
    parallelFor(column.size(), [derivatives, slopes](std::size_t sample) {
        slopes[sample] = glm::length(derivatives.gradient(sample));
    });
    return column;
}

Column deriveCurvatureLayer(const Terrain& terrain) {
    const HeightDerivatives derivatives(terrain);
    Column column = Column::make(Type::Float, terrain.layers.size);
    float* curvatures = column.editFloats();
    parallelFor(column.size(),
                [derivatives, curvatures](std::size_t sample) { curvatures[sample] = derivatives.curvature(sample); });
    return column;
}

}  // namespace

const std::map<std::string, Type, std::less<>>& derivedLayers() {
    static const std::map<std::string, Type, std::less<>> types{
        {"position", Type::Vec3}, {"normal", Type::Vec3},     {"uv", Type::Vec2},
        {"slope", Type::Float},   {"curvature", Type::Float}, {"flow", Type::Float},
    };
    return types;
}

Blend Terrain::at(vec2 place) const {
    glm::dvec2 cellsFromCentre(0);
    if (!std::isnan(place.x + place.y)) {
        cellsFromCentre = glm::dvec2(place) / cell;
    }
    const glm::dvec2 lastSample(columns - 1, rows - 1);
    const glm::dvec2 cellsFromCorner = glm::clamp(cellsFromCentre + lastSample / 2.0, glm::dvec2(0), lastSample);

    const glm::dvec2 cellCorner = glm::min(glm::floor(cellsFromCorner), lastSample - 1.0);
    const vec2 within = cellsFromCorner - cellCorner;
    const auto topLeft = static_cast<std::uint32_t>(cellCorner.y * static_cast<double>(columns) + cellCorner.x);
    const auto bottomLeft = static_cast<std::uint32_t>(topLeft + columns);
    const std::uint32_t topRight = topLeft + 1;
    const std::uint32_t bottomRight = bottomLeft + 1;

    if (within.x + within.y <= 1) {
        return {.rows = {topLeft, topRight, bottomLeft}, .second = within.x, .third = within.y};
    }
    return {.rows = {bottomRight, bottomLeft, topRight}, .second = 1 - within.x, .third = 1 - within.y};
}

Column Terrain::layer(std::string_view name) const {
    if (layers.has(name)) {
        return layers.at(name);
    }
    if (name == "position") {
        return derivePositionLayer(*this);
    }
    if (name == "normal") {
        return deriveNormalLayer(*this);
    }
    if (name == "uv") {
        return deriveUvLayer(*this);
    }
    if (name == "slope") {
        return deriveSlopeLayer(*this);
    }
    if (name == "curvature") {
        return deriveCurvatureLayer(*this);
    }
    if (name == "flow") {
        return deriveFlowLayer(*this);
    }
    return layers.get(name);
}

Terrain Terrain::withoutMargin() const {
    if (margin == 0) {
        return *this;
    }

    Terrain inner{.columns = columns - 2 * margin, .rows = rows - 2 * margin, .cell = cell};
    Indices samples(inner.columns * inner.rows);
    for (std::size_t row = 0; row < inner.rows; ++row) {
        const auto firstSample = static_cast<std::uint32_t>((row + margin) * columns + margin);
        std::uint32_t* rowStart = samples.edit() + row * inner.columns;
        std::iota(rowStart, rowStart + inner.columns, firstSample);
    }
    inner.layers = gather(layers, samples.span());
    return inner;
}

}  // namespace kiln
