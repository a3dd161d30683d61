#include "values/terrain.h"

#include <numeric>

#include "math/parallel.h"

namespace kiln {
namespace {

/// Differences between neighbours: central ones, and one-sided at the edge.
class Relief {
public:
    explicit Relief(const Terrain& terrain)
        : heights_(terrain.layers.at("height").floats().data()),
          columns_(terrain.columns),
          rows_(terrain.rows),
          cell_(static_cast<float>(terrain.cell)) {}

    vec2 gradient(std::size_t sample) const {
        return {rise(sample, sample % columns_, columns_, 1), rise(sample, sample / columns_, rows_, columns_)};
    }
    float curvature(std::size_t sample) const {
        return -bend(sample, sample % columns_, columns_, 1) - bend(sample, sample / columns_, rows_, columns_);
    }

private:
    float rise(std::size_t sample, std::size_t step, std::size_t steps, std::size_t stride) const {
        const std::size_t back = step > 0 ? 1 : 0;
        const std::size_t ahead = step + 1 < steps ? 1 : 0;
        return (heights_[sample + ahead * stride] - heights_[sample - back * stride]) /
               (static_cast<float>(back + ahead) * cell_);
    }
    float bend(std::size_t sample, std::size_t step, std::size_t steps, std::size_t stride) const {
        return step > 0 && step + 1 < steps
                   ? (heights_[sample - stride] + heights_[sample + stride] - 2 * heights_[sample]) / (cell_ * cell_)
                   : 0;
    }

    const float* heights_;
    std::size_t columns_;
    std::size_t rows_;
    float cell_;
};

/// The area that drains through each sample. From the top down, each shares its water among its lower neighbours.
Column drainage(const Terrain& terrain) {
    const auto heights = terrain.layers.at("height").floats();
    std::vector<std::pair<float, std::uint32_t>> order(heights.size());
    for (std::uint32_t sample = 0; sample < order.size(); ++sample) {
        order[sample] = {-heights[sample], sample};
    }
    std::ranges::sort(order);
    Column flow = Column::make(Type::Float, heights.size());
    float* areas = flow.editFloats();
    std::fill_n(areas, heights.size(), static_cast<float>(terrain.cell * terrain.cell));
    for (const auto& [depth, sample] : order) {
        std::array<std::pair<std::size_t, float>, 9> shares{};
        float total = 0;
        for (std::size_t around = 0; around < shares.size(); ++around) {
            const std::size_t column = sample % terrain.columns + around % 3 - 1;
            const std::size_t row = sample / terrain.columns + around / 3 - 1;
            if (column < terrain.columns && row < terrain.rows) {
                const float drop = std::max(heights[sample] - heights[row * terrain.columns + column], 0.0F);
                shares[around] = {row * terrain.columns + column, drop * drop * (around % 2 == 0 ? 0.5F : 1)};
                total += shares[around].second;
            }
        }
        for (const auto& [lower, share] : shares) {
            areas[lower] += share > 0 ? areas[sample] * (share / total) : 0;
        }
    }
    return flow;
}

}  // namespace

const std::map<std::string, Type, std::less<>>& derivedLayers() {
    static const std::map<std::string, Type, std::less<>> types{{"position", Type::Vec3},   {"normal", Type::Vec3},
                                                                {"uv", Type::Vec2},         {"slope", Type::Float},
                                                                {"curvature", Type::Float}, {"flow", Type::Float}};
    return types;
}

Blend Terrain::at(vec2 place) const {
    const glm::dvec2 last(columns - 1, rows - 1);
    const glm::dvec2 steps = glm::clamp(
        (std::isnan(place.x + place.y) ? glm::dvec2(0) : glm::dvec2(place) / cell) + last / 2.0, glm::dvec2(0), last);
    const glm::dvec2 corner = glm::min(glm::floor(steps), last - 1.0);
    const vec2 within = steps - corner;
    const auto above = static_cast<std::uint32_t>(corner.y * static_cast<double>(columns) + corner.x);
    const auto below = static_cast<std::uint32_t>(above + columns);
    return within.x + within.y <= 1 ? Blend{{above, above + 1, below}, within.x, within.y}
                                    : Blend{{below + 1, below, above + 1}, 1 - within.x, 1 - within.y};
}

Column Terrain::layer(std::string_view name) const {
    if (layers.has(name) || !derivedLayers().contains(name)) {
        return layers.get(name);
    }
    if (name == "flow") {
        return drainage(*this);
    }
    Column column = Column::make(derivedLayers().find(name)->second, layers.size);
    const Relief relief(*this);
    if (name == "position") {
        parallelFor(layers.size,
                    [this, out = edit<3>(column), heights = layers.at("height").floats()](std::size_t sample) {
                        out.set(sample, {placeOf(sample).x, heights[sample], placeOf(sample).y});
                    });
    } else if (name == "normal") {
        parallelFor(layers.size, [relief, out = edit<3>(column)](std::size_t sample) {
            const vec2 gradient = relief.gradient(sample);
            out.set(sample, normalizeOr({-gradient.x, 1, -gradient.y}, {0, 1, 0}) + 0.0F);
        });
    } else if (name == "uv") {
        parallelFor(layers.size, [this, out = edit<2>(column)](std::size_t sample) {
            out.set(sample, (vec2(sample % columns, sample / columns) - static_cast<float>(margin)) /
                                vec2(columns - 1 - 2 * margin, rows - 1 - 2 * margin));
        });
    } else {
        parallelFor(layers.size, [relief, isSlope = name == "slope", out = column.editFloats()](std::size_t sample) {
            out[sample] = isSlope ? glm::length(relief.gradient(sample)) : relief.curvature(sample);
        });
    }
    return column;
}

Terrain Terrain::withoutMargin() const {
    if (margin == 0) {
        return *this;
    }
    Terrain inner{columns - 2 * margin, rows - 2 * margin, cell, 0, {}};
    Indices samples(inner.columns * inner.rows);
    for (std::size_t row = 0; row < inner.rows; ++row) {
        std::iota(samples.edit() + row * inner.columns, samples.edit() + (row + 1) * inner.columns,
                  static_cast<std::uint32_t>((row + margin) * columns + margin));
    }
    inner.layers = gather(layers, samples.span());
    return inner;
}

}  // namespace kiln
