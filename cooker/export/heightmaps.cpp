// The formats `r16`, `png16` and `exr`: each float layer of a terrain as a grey image, or as tiles of one.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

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

enum class HeightmapEncoding : std::uint8_t { Raw, Png, Exr };

const char* heightmapExtension(HeightmapEncoding encoding) {
    if (encoding == HeightmapEncoding::Raw) {
        return "r16";
    }
    return encoding == HeightmapEncoding::Png ? "png" : "exr";
}

/// The smallest of an engine's sizes that has at least `samples`, or else its largest.
std::size_t nextEngineSize(std::span<const std::size_t> sizes, std::size_t samples) {
    for (const std::size_t size : sizes) {
        if (size >= samples) {
            return size;
        }
    }
    return sizes.back();
}

/// The samples along one side of a tile that keep the terrain's resolution. Tiles share the samples on their edges.
std::size_t nativeTileSamples(std::size_t terrainSamples, std::size_t tiles) {
    const std::size_t terrainCells = terrainSamples - 1;
    const std::size_t tileCells = (terrainCells + tiles - 1) / tiles;
    return tileCells + 1;
}

/// The columns and rows of samples in each tile.
glm::u64vec2 heightmapTileSize(const Job& job, const runtime::Grid& grid) {
    const std::string& sizeRule = job.choice("size");
    if (job.number("samples") > 0) {
        if (sizeRule != "own") {
            throw CookError("`size` and `samples` both say how large it is", "give one of them");
        }
        return glm::u64vec2(job.number("samples"));
    }

    const std::size_t columns = nativeTileSamples(grid.columns, job.number("tiles"));
    const std::size_t rows = nativeTileSamples(grid.rows, job.number("tiles"));
    if (sizeRule == "unity") {
        constexpr std::array<std::size_t, 8> unitySizes{33, 65, 129, 257, 513, 1025, 2049, 4097};
        return glm::u64vec2(nextEngineSize(unitySizes, std::max(columns, rows)));
    }
    if (sizeRule == "unreal") {
        constexpr std::array<std::size_t, 7> unrealSizes{127, 253, 505, 1009, 2017, 4033, 8129};
        return glm::u64vec2(nextEngineSize(unrealSizes, std::max(columns, rows)));
    }
    return {columns, rows};
}

/// Maps a layer's range onto the codes from 0 to 65535.
std::vector<std::uint16_t> toSixteenBitCodes(const std::vector<float>& samples, const FloatRange& range) {
    constexpr double minExtent = 1e-30;
    const double low = range.low;
    const double extent = std::max(range.high - low, minExtent);

    std::vector<std::uint16_t> codes(samples.size());
    for (std::size_t index = 0; index < samples.size(); ++index) {
        const double share = std::clamp((samples[index] - low) / extent, 0.0, 1.0);
        codes[index] = static_cast<std::uint16_t>(std::lround(share * UINT16_MAX));
    }
    return codes;
}

class HeightmapWriter {
public:
    HeightmapWriter(const Job& job, HeightmapEncoding encoding)
        : job_(&job),
          encoding_(encoding),
          grid_(job.output().grid.value()),
          tilesPerSide_(job.number("tiles")),
          tileSize_(heightmapTileSize(job, grid_)) {
        // Memory must hold one tile while it is made, and all the finished ones once they are read back.
        constexpr double workingBytesPerSample = 16;
        constexpr double storedBytesPerSample = 2;
        const auto tileCount = static_cast<double>(tilesPerSide_ * tilesPerSide_ * job.output().frames);
        const auto samplesPerTile = static_cast<double>(tileSize_.x * tileSize_.y);
        expectMemory(samplesPerTile * (workingBytesPerSample + storedBytesPerSample * tileCount));
    }

    Json write() {
        // All frames share each layer's range, so the ranges are measured first.
        const runtime::Output& output = job_->output();
        for (std::size_t index = 0; index < output.frames; ++index) {
            widenRanges(*job_->frame(output, index));
        }
        for (std::size_t index = 0; index < output.frames; ++index) {
            const runtime::FramePtr frame = job_->frame(output, index);
            for (const runtime::Column& layer : frame->points.columns) {
                if (layer.type == runtime::ColumnType::Float) {
                    writeTiles(layer, index);
                }
            }
        }
        return describe();
    }

private:
    /// The cells along each side of all the tiles together.
    glm::u64vec2 exportedCells() const { return (tileSize_ - 1UL) * tilesPerSide_; }

    void widenRanges(const runtime::Frame& frame) {
        for (const runtime::Column& layer : frame.points.columns) {
            if (layer.type != runtime::ColumnType::Float) {
                continue;
            }
            const FloatRange inFrame = rangeOf(layer.floats());
            ranges_.try_emplace(layer.name, inFrame);
            FloatRange& range = ranges_.at(layer.name);
            range.low = std::min(range.low, inFrame.low);
            range.high = std::max(range.high, inFrame.high);
        }
    }

    void writeTiles(const runtime::Column& layer, std::size_t frame) const {
        for (std::size_t y = 0; y < tilesPerSide_; ++y) {
            for (std::size_t x = 0; x < tilesPerSide_; ++x) {
                const glm::u64vec2 tile(x, y);
                const std::vector<float> samples = resampleTile(layer.floats(), tile);
                job_->write(fileName(layer.name, tile, frame), encode(samples, ranges_.at(layer.name)));
            }
        }
    }

    std::string fileName(const std::string& layer, glm::u64vec2 tile, std::size_t frame) const {
        std::string ending;
        if (layer != "height") {
            ending += layer + ".";
        }
        if (tilesPerSide_ != 1) {
            ending += fmt::format("tile_x{}_y{}.", tile.x, tile.y);
        }
        ending += heightmapExtension(encoding_);
        return job_->nameOfFrame(frame, ending);
    }

    /// Interpolates a layer at one sample of the export, which is counted across all tiles.
    float interpolate(std::span<const float> layer, glm::u64vec2 sample) const {
        // The position in the terrain stays a fraction of whole numbers, so that coinciding samples are copied exactly.
        const glm::u64vec2 terrainCells(grid_.columns - 1, grid_.rows - 1);
        const glm::u64vec2 numerator = sample * terrainCells;
        const glm::u64vec2 denominator = exportedCells();
        const glm::u64vec2 cell = glm::min(numerator / denominator, terrainCells - 1UL);
        const glm::dvec2 fraction = glm::dvec2(numerator - cell * denominator) / glm::dvec2(denominator);

        const std::size_t topLeft = cell.y * grid_.columns + cell.x;
        const std::size_t bottomLeft = topLeft + grid_.columns;
        const double top = glm::mix<double>(layer[topLeft], layer[topLeft + 1], fraction.x);
        const double bottom = glm::mix<double>(layer[bottomLeft], layer[bottomLeft + 1], fraction.x);
        return static_cast<float>(glm::mix(top, bottom, fraction.y));
    }

    std::vector<float> resampleTile(std::span<const float> layer, glm::u64vec2 tile) const {
        const glm::u64vec2 firstSample = tile * (tileSize_ - 1UL);
        std::vector<float> samples(tileSize_.x * tileSize_.y);
        parallelFor(samples.size(), [&](std::size_t index) {
            const glm::u64vec2 inTile(index % tileSize_.x, index / tileSize_.x);
            samples[index] = interpolate(layer, firstSample + inTile);
        });
        return samples;
    }

    std::string encode(const std::vector<float>& samples, const FloatRange& range) const {
        if (encoding_ == HeightmapEncoding::Exr) {
            return formats::encodeExr(tileSize_.x, /*channels=*/1, samples, /*asHalves=*/false);
        }
        const std::vector<std::uint16_t> codes = toSixteenBitCodes(samples, range);
        if (encoding_ == HeightmapEncoding::Png) {
            return formats::encodeGreyPng(tileSize_.x, codes);
        }
        return std::string(runtime::textOf(std::as_bytes(std::span(codes))));
    }

    Json describe() const {
        const glm::dvec2 metres = glm::dvec2(grid_.columns - 1, grid_.rows - 1) * grid_.cell;
        const glm::dvec2 cell = metres / glm::dvec2(exportedCells());

        // Unreal measures in centimetres, and at a scale of 1 its 16-bit heights cover 512 of them.
        constexpr double centimetresPerMetre = 100;
        constexpr double unrealHeightRange = 512;
        const FloatRange& heights = ranges_.at("height");
        const double heightRange = static_cast<double>(heights.high) - heights.low;
        const glm::dvec2 unrealCell = cell * centimetresPerMetre;
        const double unrealHeightScale = heightRange * centimetresPerMetre / unrealHeightRange;

        Json sidecar;
        sidecar["columns"] = tileSize_.x;
        sidecar["rows"] = tileSize_.y;
        sidecar["tiles"] = tilesPerSide_;
        sidecar["metres"] = {metres.x, metres.y};
        sidecar["cell"] = {cell.x, cell.y};
        sidecar["unrealScale"] = {unrealCell.x, unrealCell.y, unrealHeightScale};
        for (const auto& [name, range] : ranges_) {
            sidecar["layers"][name] = {{"min", range.low}, {"max", range.high}};
        }
        return sidecar;
    }

    const Job* job_;
    HeightmapEncoding encoding_;
    runtime::Grid grid_;
    std::size_t tilesPerSide_;
    glm::u64vec2 tileSize_;
    std::map<std::string, FloatRange> ranges_;
};

Format heightmapFormat(const char* name, Json (*write)(const Job&)) {
    namespace port = graphs::port;
    Format format;
    format.name = name;
    format.suits = [](const runtime::Output& output) { return output.kind == OutputKind::Terrain; };
    format.write = write;
    format.options = {
        port::choice("size", {"own", "unity", "unreal"},
                     "Heightmaps: the terrain's own samples, or the next square size that an engine takes."),
        port::integer("samples", "Heightmaps: exactly this many on each side instead.").within(2, 16385).optional(),
        port::integer("tiles", "Heightmaps: cuts it into this many each way, each of that size.")
            .byDefault(1)
            .within(1, 64)};
    format.shapers = {Shaper::Png, Shaper::Exr};
    return format;
}

Json writeRawHeightmaps(const Job& job) { return HeightmapWriter(job, HeightmapEncoding::Raw).write(); }
Json writePngHeightmaps(const Job& job) { return HeightmapWriter(job, HeightmapEncoding::Png).write(); }
Json writeExrHeightmaps(const Job& job) { return HeightmapWriter(job, HeightmapEncoding::Exr).write(); }

}  // namespace

Format r16Format() { return heightmapFormat("r16", writeRawHeightmaps); }
Format png16Format() { return heightmapFormat("png16", writePngHeightmaps); }
Format exrFormat() { return heightmapFormat("exr", writeExrHeightmaps); }

}  // namespace kiln::exports
