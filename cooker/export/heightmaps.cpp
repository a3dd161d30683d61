#include <fmt/core.h>

#include "export/format.h"
#include "image/data_image.h"
#include "image/image_file.h"
#include "math/parallel.h"
#include "math/portable.h"
#include "runtime/bytes.h"
#include "values/array.h"
#include "values/cook_error.h"

namespace kiln::exports {
namespace {

enum class Encoding : std::uint8_t { Raw, Png, Exr };

/// The samples on each side of a tile, for a terrain with that many.
std::size_t tileSide(const Job& job, std::size_t samples) {
    const std::size_t tiles = job.number("tiles");
    const std::size_t own = (samples + tiles - 2) / tiles + 1;
    const std::string& size = job.choice("size");
    if (size == "unity" || size == "unreal") {
        const auto sides = size == "unity" ? std::vector<std::size_t>{33, 65, 129, 257, 513, 1025, 2049, 4097}
                                           : std::vector<std::size_t>{127, 253, 505, 1009, 2017, 4033, 8129};
        return *std::lower_bound(sides.begin(), sides.end() - 1, own);
    }
    return own;
}

class Heightmaps {
public:
    Heightmaps(const Job& job, Encoding encoding)
        : job_(&job), encoding_(encoding), grid_(job.output().grid.value()), tiles_(job.number("tiles")) {
        const std::size_t longest = std::max(grid_.columns, grid_.rows);
        const bool isSquare = job.choice("size") != "own";
        side_ = job.number("samples") > 0 ? glm::u64vec2(job.number("samples"))
                                          : glm::u64vec2(tileSide(job, isSquare ? longest : grid_.columns),
                                                         tileSide(job, isSquare ? longest : grid_.rows));
        if (isSquare && job.number("samples") > 0) {
            throw CookError("`size` and `samples` both say how large it is", "give one of them");
        }
        // One tile while it is made, and all of them once they are read back.
        expectMemory(static_cast<double>(side_.x * side_.y) *
                     (16 + 2 * static_cast<double>(tiles_ * tiles_ * job.output().frames)));
    }

    Json write() {
        const runtime::Output& output = job_->output();
        forEachLayer([&](std::size_t, const runtime::Column& layer) {
            const FloatRange own = rangeOf(layer.floats());
            FloatRange& range = ranges_.emplace(layer.name, own).first->second;
            range = {std::min(range.low, own.low), std::max(range.high, own.high), true};
        });
        forEachLayer([&](std::size_t frame, const runtime::Column& layer) {
            for (std::size_t tile = 0; tile < tiles_ * tiles_; ++tile) {
                const std::string name =
                    (layer.name == "height" ? "" : layer.name + ".") +
                    (tiles_ == 1 ? "" : fmt::format("tile_x{}_y{}.", tile % tiles_, tile / tiles_));
                job_->write(job_->nameOfFrame(
                                frame, name + std::array{"r16", "png", "exr"}.at(static_cast<std::size_t>(encoding_))),
                            encoded(resampled(layer.floats(), {tile % tiles_, tile / tiles_}), ranges_.at(layer.name)));
            }
        });
        const glm::dvec2 metres = glm::dvec2(grid_.columns - 1, grid_.rows - 1) * output.grid->cell;
        const glm::dvec2 cell = metres / glm::dvec2((side_ - 1UL) * tiles_);
        const double span = double{ranges_.at("height").high} - ranges_.at("height").low;
        Json about{{"columns", side_.x},       {"rows", side_.y},
                   {"tiles", tiles_},          {"metres", {metres.x, metres.y}},
                   {"cell", {cell.x, cell.y}}, {"unrealScale", {cell.x * 100, cell.y * 100, span * 100 / 512}}};
        std::ranges::for_each(ranges_, [&](const auto& layer) {
            about["layers"][layer.first] = {{"min", layer.second.low}, {"max", layer.second.high}};
        });
        return about;
    }

private:
    template <class Visit>
    void forEachLayer(const Visit& visit) const {
        for (std::size_t index = 0; index < job_->output().frames; ++index) {
            for (const runtime::FramePtr frame = job_->frame(job_->output(), index);
                 const runtime::Column& column : frame->points.columns) {
                column.type == runtime::ColumnType::Float ? visit(index, column) : void();
            }
        }
    }

    /// Tiles share the samples on their edges.
    std::vector<float> resampled(std::span<const float> values, glm::u64vec2 tile) const {
        const glm::u64vec2 cells(grid_.columns - 1, grid_.rows - 1);
        const glm::u64vec2 steps = (side_ - 1UL) * tiles_;
        std::vector<float> samples(side_.x * side_.y);
        parallelFor(samples.size(), [&](std::size_t at) {
            const glm::u64vec2 scaled = (tile * (side_ - 1UL) + glm::u64vec2(at % side_.x, at / side_.x)) * cells;
            const glm::u64vec2 first = glm::min(scaled / steps, cells - 1UL);
            const glm::dvec2 share = glm::dvec2(scaled - first * steps) / glm::dvec2(steps);
            const auto row = [&](std::size_t z) {
                return glm::mix<double>(values[z * grid_.columns + first.x], values[z * grid_.columns + first.x + 1],
                                        share.x);
            };
            samples[at] = static_cast<float>(glm::mix(row(first.y), row(first.y + 1), share.y));
        });
        return samples;
    }

    std::string encoded(const std::vector<float>& samples, const FloatRange& range) const {
        if (encoding_ == Encoding::Exr) {
            return formats::encodeExr(side_.x, 1, samples, false);
        }
        std::vector<std::uint16_t> codes(samples.size());
        std::ranges::transform(
            samples, codes.begin(),
            [low = double{range.low}, span = std::max(double{range.high} - range.low, 1e-30)](float sample) {
                return static_cast<std::uint16_t>(
                    std::lround(std::clamp((sample - low) / span, 0.0, 1.0) * UINT16_MAX));
            });
        return encoding_ == Encoding::Png ? formats::encodeGreyPng(side_.x, codes)
                                          : std::string(runtime::textOf(std::as_bytes(std::span(codes))));
    }

    const Job* job_;
    Encoding encoding_;
    runtime::Grid grid_;
    std::size_t tiles_;
    glm::u64vec2 side_{0};
    std::map<std::string, FloatRange> ranges_;
};

template <Encoding As>
Format format(const char* name) {
    namespace port = graphs::port;
    return {
        name,
        [](const runtime::Output& output) { return output.kind == OutputKind::Terrain; },
        [](const Job& job) { return Heightmaps(job, As).write(); },
        {port::choice("size", {"own", "unity", "unreal"},
                      "Heightmaps: the terrain's own samples, or the next square size that an engine takes."),
         port::integer("samples", "Heightmaps: exactly this many on each side instead.").within(2, 16385).optional(),
         port::integer("tiles", "Heightmaps: cuts it into this many each way, each of that size.")
             .byDefault(1)
             .within(1, 64)},
        "1 " + formats::pngCodec()};
}

}  // namespace

std::vector<Format> heightmapFormats() {
    return {format<Encoding::Raw>("r16"), format<Encoding::Png>("png16"), format<Encoding::Exr>("exr")};
}

}  // namespace kiln::exports
