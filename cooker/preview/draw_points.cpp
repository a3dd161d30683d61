#include <algorithm>
#include <numeric>

#include "expression/types.h"
#include "math/random.h"
#include "preview/drawers.h"

namespace kiln::preview {
namespace {

using runtime::Draw;

/// Stands in where an output names no material: sprites are soft puffs, and lines glow.
const Material& standIn(Draw draw) {
    static const Material puff{{.blend = runtime::Blend::Alpha}};
    static const Material glow{{.color = {0, 0, 0, 1}, .emission = {1, 1, 1}, .blend = runtime::Blend::Add}};
    return draw == Draw::Sprite ? puff : glow;
}

class PointReader {
public:
    PointReader(const Layer& layer, const runtime::Table& points, const Legend& legend)
        : layer_(&layer), points_(&points), legend_(&legend), shown_(points.find(legend.attribute)) {}

    float number(const char* name, std::size_t row) const {
        const auto column = points_->floats(name);
        return column.empty() ? graphs::findStandardAttribute(name)->defaults[0] : column[row];
    }

    Knot knot(std::size_t row) const {
        Knot knot{rowOf<3>(positions_, row, vec3(0)) + layer_->offset, number("size", row) / 2,
                  rowOf<4>(colors_, row, vec4(1))};
        if (shown_ != nullptr) {
            knot.color = {legend_->colorOf(*shown_, row), 1};
        } else if (colors_.empty() && layer_->output->draw == Draw::Streak && layer_->materials.at(0).values.standard) {
            knot.color = {heat(row), 1};
        }
        return knot;
    }

    vec3 tail(std::size_t row) const { return rowOf<3>(tails_, row, rowOf<3>(velocities_, row, vec3(0)) / -60.0F); }

private:
    /// Streaks with neither material nor colour glow like hot metal. In a crowd only some are bright, or all would
    /// merge into one white patch.
    vec3 heat(std::size_t row) const {
        constexpr float brightOnes = 450;
        const float rank =
            Random(0, static_cast<std::uint32_t>(ids_[row])).unit(0) * static_cast<float>(points_->rows) / brightOnes;
        const float hot = 1 / (1 + rank * rank);
        return vec3(1, 0.16F + 0.26F * hot, 0.02F + 0.07F * hot) * (22 * hot);
    }

    const Layer* layer_;
    const runtime::Table* points_;
    const Legend* legend_;
    const runtime::Column* shown_;
    std::span<const std::int32_t> ids_ = points_->ints("id");
    std::span<const float> positions_ = points_->floats("position");
    std::span<const float> colors_ = points_->floats("color");
    std::span<const float> tails_ = points_->floats("tail");
    std::span<const float> velocities_ = points_->floats("velocity");
};

void drawRibbons(const runtime::Table& points, const PointReader& reader, const Material& material, Scene& scene) {
    const auto strandOf = [strands = points.ints("strand")](std::size_t row) {
        return strands.empty() ? 0 : strands[row];
    };
    std::vector<std::size_t> rows(points.rows);
    std::iota(rows.begin(), rows.end(), std::size_t{0});
    std::ranges::stable_sort(rows, {}, strandOf);
    for (auto first = rows.begin(); first != rows.end();) {
        const std::span strand(first, std::ranges::upper_bound(first, rows.end(), strandOf(*first), {}, strandOf));
        const auto knot = [&](std::size_t step) {
            Knot along = reader.knot(strand[step]);
            along.u = static_cast<float>(step) / static_cast<float>(strand.size() - 1);
            return along;
        };
        for (std::size_t step = 1; step < strand.size(); ++step) {
            scene.strokes.push_back({Draw::Ribbon, &material, knot(step - 1), knot(step), 0,
                                     step > 1 ? std::optional(knot(step - 2).position) : std::nullopt,
                                     step + 1 < strand.size() ? std::optional(knot(step + 1).position) : std::nullopt});
        }
        first += static_cast<std::ptrdiff_t>(strand.size());
    }
}

}  // namespace

void drawPoints(const Layer& layer, double time, std::size_t level, Scene& scene) {
    static const Material asData{{.color = {0, 0, 0, 1}, .emission = {1, 1, 1}}};
    const runtime::FramePtr frame = layer.frameAt(time, level);
    const runtime::Table& points = frame->points;
    const Draw draw = layer.output->draw;
    const Material& own = layer.materials.at(0);
    const Material& material = !scene.legend.attribute.empty() ? asData : own.values.standard ? standIn(draw) : own;
    const PointReader reader(layer, points, scene.legend);
    if (draw == Draw::Ribbon) {
        drawRibbons(points, reader, material, scene);
        return;
    }
    for (std::size_t row = 0; row < points.rows; ++row) {
        const Knot head = reader.knot(row);
        if (draw == Draw::Light) {
            scene.lights.push_back(
                {head.position, vec3(head.color) * reader.number("intensity", row), reader.number("range", row)});
        } else {
            const Knot tail{head.position + (draw == Draw::Streak ? reader.tail(row) : vec3(0)), head.radius,
                            head.color, 1};
            scene.strokes.push_back({draw, &material, head, tail, reader.number("spin", row)});
        }
    }
}

}  // namespace kiln::preview
