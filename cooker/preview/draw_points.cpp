// Draws points as sprites, streaks, ribbons or lights.
#include <algorithm>
#include <numeric>

#include "expression/types.h"
#include "math/random.h"
#include "preview/drawers.h"

namespace kiln::preview {
namespace {

/// Where an output names no material, its sprites are soft puffs and its lines glow.
const Material& materialOfPoints(const Layer& layer, const Legend& legend) {
    static const Material unlit{{.color = {0, 0, 0, 1}, .emission = {1, 1, 1}}};
    static const Material puff{{.blend = runtime::Blend::Alpha}};
    static const Material glow{{.color = {0, 0, 0, 1}, .emission = {1, 1, 1}, .blend = runtime::Blend::Add}};
    const Material& own = layer.materials.at(0);
    if (legend.showsData()) {
        return unlit;
    }
    if (!own.values.standard) {
        return own;
    }
    return layer.output->draw == runtime::Draw::Sprite ? puff : glow;
}

/// Reads the attributes of points, with defaults for those that are missing.
class PointReader {
public:
    PointReader(const Layer& layer, const runtime::Table& points, const Legend& legend)
        : layer_(&layer),
          points_(&points),
          legend_(&legend),
          legendColumn_(points.find(legend.attribute)),
          ids_(points.ints("id")),
          strands_(points.ints("strand")),
          positions_(points.floats("position")),
          colors_(points.floats("color")),
          tails_(points.floats("tail")),
          velocities_(points.floats("velocity")) {}

    /// `name` must be a standard attribute that holds one float.
    float number(const char* name, std::size_t row) const {
        const auto column = points_->floats(name);
        if (column.empty()) {
            return graphs::findStandardAttribute(name)->defaults[0];
        }
        return column[row];
    }

    vec3 position(std::size_t row) const { return rowOf<3>(positions_, row, vec3(0)) + layer_->offset; }
    vec3 tail(std::size_t row) const { return streakTail(tails_, velocities_, row); }
    std::int32_t strand(std::size_t row) const { return strands_.empty() ? 0 : strands_[row]; }

    Knot knot(std::size_t row) const {
        return {.position = position(row), .radius = number("size", row) / 2, .color = color(row)};
    }

private:
    vec4 color(std::size_t row) const {
        if (legendColumn_ != nullptr) {
            return {legend_->colorOf(*legendColumn_, row), 1};
        }
        const bool isPlainStreak =
            colors_.empty() && layer_->output->draw == runtime::Draw::Streak && layer_->materials.at(0).values.standard;
        if (isPlainStreak) {
            return {sparkColor(row), 1};
        }
        return rowOf<4>(colors_, row, vec4(1));
    }

    /// Streaks with neither material nor colour glow like hot metal. In a crowd only some are bright, or all would
    /// merge into one white patch.
    vec3 sparkColor(std::size_t row) const {
        constexpr float brightCount = 450;
        constexpr float peakBrightness = 22;
        const float random = Random(0, static_cast<std::uint32_t>(ids_[row])).unit(0);
        const float rank = random * static_cast<float>(points_->rows) / brightCount;
        const float heat = 1 / (1 + rank * rank);
        const vec3 hue(1, 0.16F + 0.26F * heat, 0.02F + 0.07F * heat);
        return hue * (peakBrightness * heat);
    }

    const Layer* layer_;
    const runtime::Table* points_;
    const Legend* legend_;
    const runtime::Column* legendColumn_;
    std::span<const std::int32_t> ids_;
    std::span<const std::int32_t> strands_;
    std::span<const float> positions_;
    std::span<const float> colors_;
    std::span<const float> tails_;
    std::span<const float> velocities_;
};

/// Adds a stroke between each two neighbouring points of a strand.
void addRibbon(std::span<const std::size_t> rows, const PointReader& reader, const Material& material, Scene& scene) {
    const auto segmentCount = static_cast<float>(rows.size() - 1);
    for (std::size_t head = 0; head + 1 < rows.size(); ++head) {
        const std::size_t tail = head + 1;
        Stroke stroke{.draw = runtime::Draw::Ribbon,
                      .material = &material,
                      .head = reader.knot(rows[head]),
                      .tail = reader.knot(rows[tail])};
        stroke.head.u = static_cast<float>(head) / segmentCount;
        stroke.tail.u = static_cast<float>(tail) / segmentCount;
        if (head > 0) {
            stroke.before = reader.position(rows[head - 1]);
        }
        if (tail + 1 < rows.size()) {
            stroke.after = reader.position(rows[tail + 1]);
        }
        scene.strokes.push_back(stroke);
    }
}

void addRibbons(std::size_t pointCount, const PointReader& reader, const Material& material, Scene& scene) {
    std::vector<std::size_t> rows(pointCount);
    std::iota(rows.begin(), rows.end(), std::size_t{0});
    std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return reader.strand(row); });

    auto strandBegin = rows.begin();
    while (strandBegin != rows.end()) {
        const std::int32_t strand = reader.strand(*strandBegin);
        const auto strandEnd =
            std::find_if(strandBegin, rows.end(), [&](std::size_t row) { return reader.strand(row) != strand; });
        addRibbon(std::span(strandBegin, strandEnd), reader, material, scene);
        strandBegin = strandEnd;
    }
}

Light lightOfPoint(const PointReader& reader, std::size_t row) {
    const Knot knot = reader.knot(row);
    return {.position = knot.position,
            .intensity = vec3(knot.color) * reader.number("intensity", row),
            .range = reader.number("range", row)};
}

/// `draw` is Sprite or Streak.
Stroke strokeOfPoint(const PointReader& reader, std::size_t row, runtime::Draw draw, const Material& material) {
    const Knot head = reader.knot(row);
    Knot tail = head;
    tail.u = 1;
    if (draw == runtime::Draw::Streak) {
        tail.position += reader.tail(row);
    }
    return {.draw = draw, .material = &material, .head = head, .tail = tail, .spin = reader.number("spin", row)};
}

}  // namespace

void drawPoints(const Layer& layer, double time, std::size_t level, Scene& scene) {
    const runtime::FramePtr frame = layer.frameAt(time, level);
    const runtime::Table& points = frame->points;
    const runtime::Draw draw = layer.output->draw;
    const Material& material = materialOfPoints(layer, scene.legend);
    const PointReader reader(layer, points, scene.legend);
    if (draw == runtime::Draw::Ribbon) {
        addRibbons(points.rows, reader, material, scene);
        return;
    }

    for (std::size_t row = 0; row < points.rows; ++row) {
        if (draw == runtime::Draw::Light) {
            scene.lights.push_back(lightOfPoint(reader, row));
        } else {
            scene.strokes.push_back(strokeOfPoint(reader, row, draw, material));
        }
    }
}

}  // namespace kiln::preview
