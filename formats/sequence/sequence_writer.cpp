#include "sequence/sequence_writer.h"

#define ZSTD_STATIC_LINKING_ONLY  // For the names of the literal modes.
#include <zstd.h>

#include <algorithm>
#include <deque>
#include <limits>

#include "common/format_error.h"
#include "runtime/checksum.h"
#include "sequence/component_encoder.h"

namespace kiln::formats {
namespace {

using namespace runtime::sequence;
using runtime::ByteSpan;
using runtime::ByteWriter;

constexpr std::uint32_t groupLength = 32;

std::vector<std::byte> compress(ByteSpan plain, int level) {
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!context) {
        throw std::bad_alloc();
    }
    if (plain.size() > std::numeric_limits<std::int32_t>::max()) {
        throw FormatError("one column of a frame may not exceed 2 GiB");
    }
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_literalCompressionMode, ZSTD_ps_enable);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_minMatch, level < 0 ? 7 : 0);
    std::vector<std::byte> stored(ZSTD_compressBound(plain.size()));
    const std::size_t size = ZSTD_compress2(context.get(), stored.data(), stored.size(), plain.data(), plain.size());
    if (ZSTD_isError(size) != 0) {
        throw FormatError(ZSTD_getErrorName(size));
    }
    stored.resize(size);
    return stored;
}

// Residuals are mostly noise of a few bits: Huffman coding does the work, and a search for matches only costs time.
constexpr int residualLevel = -30;
constexpr int directoryLevel = 3;

struct ComponentJob {
    std::span<const std::uint32_t> words;
    float precision;
    const RowMatch* match;
    Track* track;
    EncodedComponent encoded;
    std::vector<std::byte> stored;
};

ColumnView intColumn(std::string_view name, std::span<const std::uint32_t> words) {
    return {std::string(name), ColumnType::Int, {words.data()}};
}

/// Places as three columns.
class Places {
public:
    void add(const runtime::Cell& cell) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            axes_[axis].push_back(static_cast<std::uint32_t>(cell[axis]));
        }
    }
    TableView view() const {
        return {axes_[0].size(), {intColumn("x", axes_[0]), intColumn("y", axes_[1]), intColumn("z", axes_[2])}};
    }

private:
    std::array<std::vector<std::uint32_t>, 3> axes_;
};

}  // namespace

SequenceWriter::SequenceWriter(Sink sink, ForEach forEach) : sink_(std::move(sink)), forEach_(std::move(forEach)) {
    ByteWriter header;
    header.append(runtime::bytesOf(magic));
    header.write<std::uint32_t>(version);
    sink_(header.bytes());
}

std::string SequenceWriter::codec() { return "kseq " + std::to_string(version) + " zstd " + ZSTD_versionString(); }

void SequenceWriter::addPoints(const TableView& points) { addFrame({{std::string(pointsTable), points, true}}); }

void SequenceWriter::addModel(std::span<const ShapeView> shapes) {
    std::vector<NamedTable> tables;
    std::deque<std::vector<std::uint32_t>> partColumns;
    for (std::size_t index = 0; index < shapes.size(); ++index) {
        const ShapeView& shape = shapes[index];
        auto& materials = partColumns.emplace_back();
        auto& counts = partColumns.emplace_back();
        for (const runtime::Part& part : shape.parts) {
            materials.push_back(part.material);
            counts.push_back(part.indexCount);
        }
        TableView instances = shape.instances;
        instances.columns.push_back(intColumn(instanceShapeColumn, shape.instanceShapes));
        tables.push_back({shapeTable(index, "vertices"), shape.vertices});
        tables.push_back({shapeTable(index, "indices"), {shape.indices.size(), {intColumn("index", shape.indices)}}});
        tables.push_back({shapeTable(index, "parts"),
                          {counts.size(), {intColumn("material", materials), intColumn("index_count", counts)}}});
        tables.push_back({shapeTable(index, "instances"), instances, true});
    }
    addFrame(std::move(tables));
}

void SequenceWriter::addVolume(std::span<const runtime::Cell> bricks, const TableView& cells) {
    Places firsts;
    std::ranges::for_each(bricks, [&](const runtime::Cell& first) { firsts.add(first); });
    addFrame({{std::string(bricksTable), firsts.view()}, {std::string(cellsTable), cells}});
}

void SequenceWriter::addVoxels(VoxelBricks bricks) {
    constexpr VoxelBricks::mapped_type empty{};
    // With an empty brick wherever the other frame has one, the two can be walked side by side.
    VoxelBricks now = bricks;
    std::ranges::for_each(voxels_, [&](const auto& brick) { now.try_emplace(brick.first); });
    Places changed;
    std::vector<std::uint32_t> words;
    runtime::CellBox dirty;
    for (const auto& [first, slots] : now) {
        const auto& before = voxels_[first];
        for (std::size_t index = 0; index < slots.size(); ++index) {
            slots[index] != before[index] ? dirty.add(runtime::cellOfBrick(first, index)) : void();
        }
        if (slots != (frames_ % groupLength == 0 ? empty : before)) {
            changed.add(first);
            const auto packed = std::bit_cast<std::array<std::uint32_t, runtime::brickCells / 4>>(slots);
            words.insert(words.end(), packed.begin(), packed.end());
        }
    }
    voxels_ = std::move(bricks);
    Places corners;
    for (const runtime::Cell& corner :
         dirty.empty() ? std::vector<runtime::Cell>() : std::vector{dirty.min, dirty.max}) {
        corners.add(corner);
    }
    addFrame({{std::string(changedBricksTable), changed.view()},
              {std::string(changedSlotsTable), {words.size(), {intColumn("slots", words)}}},
              {std::string(dirtyTable), corners.view()}});
}

void SequenceWriter::addFrame(std::vector<NamedTable> tables) {
    const RowMatch byRow;
    std::deque<RowMatch> matches;
    std::vector<ComponentJob> jobs;
    for (NamedTable& table : tables) {
        auto& columns = table.view.columns;
        const auto others =
            std::ranges::stable_partition(columns, [](const auto& column) { return column.name == "id"; });
        table.keyed = table.keyed && others.begin() != columns.begin();
        const RowMatch* match = &byRow;
        for (const ColumnView& column : columns) {
            for (std::size_t component = 0; component < componentCount(column.type); ++component) {
                const std::span words(column.components[component], table.view.rows);
                Track& track = tracks_[trackName(table.name, column.name, component)];
                jobs.push_back({words, holdsFloats(column.type) ? column.precision : 0, match, &track, {}, {}});
                if (table.keyed && match == &byRow) {
                    match = &matches.emplace_back(matchRows(track.value, words));
                }
            }
        }
    }
    forEach_(jobs.size(), [&](std::size_t index) {
        ComponentJob& job = jobs[index];
        job.encoded =
            encodeComponent(job.words, job.precision, frames_, frames_ % groupLength == 0, *job.match, *job.track);
        if (job.encoded.residuals.size() > largestInlineResiduals) {
            job.stored = compress(job.encoded.residuals, residualLevel);
        }
    });

    ByteWriter directory;
    auto job = jobs.begin();
    directory.write<std::uint32_t>(static_cast<std::uint32_t>(tables.size()));
    for (const NamedTable& table : tables) {
        directory.text(table.name);
        directory.write<std::uint32_t>(static_cast<std::uint32_t>(table.view.rows));
        directory.write<std::uint8_t>(table.keyed ? 1 : 0);
        directory.write<std::uint32_t>(static_cast<std::uint32_t>(table.view.columns.size()));
        for (const ColumnView& column : table.view.columns) {
            directory.text(column.name);
            directory.write<ColumnType>(column.type);
            for (std::size_t component = 0; component < componentCount(column.type); ++component, ++job) {
                directory.write<Predictor>(job->encoded.predictor);
                directory.write<std::int8_t>(job->encoded.exponent);
                directory.write<std::uint8_t>(job->encoded.bits);
                if (job->stored.empty()) {
                    directory.append(job->encoded.residuals);
                } else {
                    writeBlock(job->stored, job->encoded.residuals.size(), directory);
                }
            }
        }
    }
    writeBlock(compress(directory.bytes(), directoryLevel), directory.bytes().size(), index_);
    ++frames_;
}

void SequenceWriter::writeBlock(ByteSpan stored, std::size_t plainSize, ByteWriter& references) {
    const auto [known, isNew] = blockOffsets_.try_emplace(runtime::fingerprint(stored), offset_);
    if (isNew) {
        sink_(stored);
        offset_ += stored.size();
    }
    references.write<std::uint64_t>(known->second);
    references.write<std::uint32_t>(static_cast<std::uint32_t>(stored.size()));
    references.write<std::uint32_t>(static_cast<std::uint32_t>(plainSize));
    references.write<std::uint64_t>(runtime::checksum(stored));
}

void SequenceWriter::finish() {
    index_.write<std::uint32_t>(frames_);
    index_.write<std::uint32_t>(groupLength);
    index_.write<std::uint64_t>(runtime::checksum(index_.bytes()));
    sink_(index_.bytes());
}

}  // namespace kiln::formats
