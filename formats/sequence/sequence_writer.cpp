#include "sequence/sequence_writer.h"

#define ZSTD_STATIC_LINKING_ONLY  // zstd declares the names of its literal modes only with this macro.
#include <zstd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <memory>
#include <new>
#include <utility>

#include "common/format_error.h"
#include "runtime/checksum.h"
#include "sequence/component_encoder.h"

namespace kiln::formats {
namespace {

namespace sequence = runtime::sequence;

constexpr std::uint32_t framesPerGroup = 32;

struct ZstdSettings {
    int level = 0;
    int shortestMatch = 0;  ///< 0 leaves the choice to zstd.
};

// Residuals are mostly noise of a few bits: Huffman coding does the work, and a search for matches only costs time.
constexpr ZstdSettings residualCompression{.level = -30, .shortestMatch = 7};
constexpr ZstdSettings directoryCompression{.level = 3};

std::vector<std::byte> compressSequenceBlock(runtime::ByteSpan plain, const ZstdSettings& settings) {
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!context) {
        throw std::bad_alloc();
    }
    if (plain.size() > std::numeric_limits<std::int32_t>::max()) {
        throw FormatError("one column of a frame may not exceed 2 GiB");
    }

    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, settings.level);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_literalCompressionMode, ZSTD_ps_enable);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_minMatch, settings.shortestMatch);

    std::vector<std::byte> stored(ZSTD_compressBound(plain.size()));
    const std::size_t size = ZSTD_compress2(context.get(), stored.data(), stored.size(), plain.data(), plain.size());
    if (ZSTD_isError(size) != 0) {
        throw FormatError(ZSTD_getErrorName(size));
    }
    stored.resize(size);
    return stored;
}

ColumnView intColumnView(std::string_view name, std::span<const std::uint32_t> words) {
    return {.name = std::string(name), .type = ColumnType::Int, .components = {words.data()}};
}

TableView oneColumnTable(std::string_view columnName, std::span<const std::uint32_t> words) {
    return {.rows = words.size(), .columns = {intColumnView(columnName, words)}};
}

/// Holds cells as the columns x, y and z.
class CellColumns {
public:
    void add(const runtime::Cell& cell) {
        x_.push_back(static_cast<std::uint32_t>(cell[0]));
        y_.push_back(static_cast<std::uint32_t>(cell[1]));
        z_.push_back(static_cast<std::uint32_t>(cell[2]));
    }

    TableView view() const {
        return {.rows = x_.size(), .columns = {intColumnView("x", x_), intColumnView("y", y_), intColumnView("z", z_)}};
    }

private:
    std::vector<std::uint32_t> x_;
    std::vector<std::uint32_t> y_;
    std::vector<std::uint32_t> z_;
};

/// Holds the parts of a mesh as the columns `material` and `index_count`.
class PartColumns {
public:
    void add(const runtime::Part& part) {
        materials_.push_back(part.material);
        indexCounts_.push_back(part.indexCount);
    }

    TableView view() const {
        return {.rows = materials_.size(),
                .columns = {intColumnView("material", materials_), intColumnView("index_count", indexCounts_)}};
    }

private:
    std::vector<std::uint32_t> materials_;
    std::vector<std::uint32_t> indexCounts_;
};

void addChangedCells(const runtime::Cell& first, const sequence::BrickSlots& before, const sequence::BrickSlots& after,
                     runtime::CellBox& dirty) {
    for (std::size_t index = 0; index < runtime::brickCells; ++index) {
        if (after[index] != before[index]) {
            dirty.add(runtime::cellOfBrick(first, index));
        }
    }
}

void appendSlotWords(const sequence::BrickSlots& slots, std::vector<std::uint32_t>& words) {
    using BrickWords = std::array<std::uint32_t, runtime::brickCells / sizeof(std::uint32_t)>;
    const auto brickWords = std::bit_cast<BrickWords>(slots);
    words.insert(words.end(), brickWords.begin(), brickWords.end());
}

}  // namespace

/// One component of one column. The jobs of a frame are independent, so they can run in parallel.
struct SequenceWriter::ComponentJob {
    std::span<const std::uint32_t> words;
    float precision = 0;
    const sequence::RowMatch* match = nullptr;
    sequence::Track* track = nullptr;

    EncodedComponent encoded;
    std::vector<std::byte> compressed;  ///< This stays empty if the residuals are small enough for the directory.
};

SequenceWriter::SequenceWriter(Sink sink, ForEach forEach) : sink_(std::move(sink)), forEach_(std::move(forEach)) {
    runtime::ByteWriter header;
    header.append(runtime::bytesOf(sequence::magic));
    header.write<std::uint32_t>(sequence::version);
    sink_(header.bytes());
}

std::string SequenceWriter::codec() {
    return "kseq " + std::to_string(sequence::version) + " zstd " + ZSTD_versionString();
}

bool SequenceWriter::startsGroup() const { return frameCount_ % framesPerGroup == 0; }

void SequenceWriter::addPoints(const TableView& points) {
    std::vector<NamedTable> tables;
    tables.push_back({.name = std::string(sequence::pointsTable), .view = points, .keyed = true});
    addFrame(std::move(tables));
}

void SequenceWriter::addModel(std::span<const ShapeView> shapes) {
    std::vector<PartColumns> parts(shapes.size());
    std::vector<NamedTable> tables;
    for (std::size_t index = 0; index < shapes.size(); ++index) {
        const ShapeView& shape = shapes[index];
        for (const runtime::Part& part : shape.parts) {
            parts[index].add(part);
        }
        TableView instances = shape.instances;
        instances.columns.push_back(intColumnView(sequence::instanceShapeColumn, shape.instanceShapes));

        tables.push_back({sequence::shapeTable(index, "vertices"), shape.vertices});
        tables.push_back({sequence::shapeTable(index, "indices"), oneColumnTable("index", shape.indices)});
        tables.push_back({sequence::shapeTable(index, "parts"), parts[index].view()});
        tables.push_back({.name = sequence::shapeTable(index, "instances"), .view = instances, .keyed = true});
    }
    addFrame(std::move(tables));
}

void SequenceWriter::addVolume(std::span<const runtime::Cell> bricks, const TableView& cells) {
    CellColumns firstCells;
    for (const runtime::Cell& first : bricks) {
        firstCells.add(first);
    }

    std::vector<NamedTable> tables;
    tables.push_back({std::string(sequence::bricksTable), firstCells.view()});
    tables.push_back({std::string(sequence::cellsTable), cells});
    addFrame(std::move(tables));
}

void SequenceWriter::addVoxels(sequence::VoxelBricks bricks) {
    static constexpr sequence::BrickSlots emptyBrick{};

    // A brick that has gone since the previous frame is a change too, so it is listed here as an empty brick.
    sequence::VoxelBricks current = bricks;
    for (const auto& [first, slots] : previousVoxels_) {
        current.try_emplace(first, emptyBrick);
    }

    CellColumns changedBricks;
    std::vector<std::uint32_t> changedSlots;
    runtime::CellBox dirty;
    for (const auto& [first, slots] : current) {
        const auto found = previousVoxels_.find(first);
        const sequence::BrickSlots& previous = found != previousVoxels_.end() ? found->second : emptyBrick;
        addChangedCells(first, previous, slots, dirty);

        // A reader starts each group with no bricks.
        const sequence::BrickSlots& knownToReader = startsGroup() ? emptyBrick : previous;
        if (slots != knownToReader) {
            changedBricks.add(first);
            appendSlotWords(slots, changedSlots);
        }
    }
    previousVoxels_ = std::move(bricks);

    CellColumns dirtyCorners;
    if (!dirty.empty()) {
        dirtyCorners.add(dirty.min);
        dirtyCorners.add(dirty.max);
    }

    std::vector<NamedTable> tables;
    tables.push_back({std::string(sequence::changedBricksTable), changedBricks.view()});
    tables.push_back({std::string(sequence::changedSlotsTable), oneColumnTable("slots", changedSlots)});
    tables.push_back({std::string(sequence::dirtyTable), dirtyCorners.view()});
    addFrame(std::move(tables));
}

void SequenceWriter::addFrame(std::vector<NamedTable> tables) {
    std::vector<ComponentJob> jobs;
    for (NamedTable& table : tables) {
        planTable(table, jobs);
    }

    forEach_(jobs.size(), [&](std::size_t index) { encode(jobs[index]); });

    writeDirectory(tables, jobs);
    ++frameCount_;
}

void SequenceWriter::planTable(NamedTable& table, std::vector<ComponentJob>& jobs) {
    std::vector<ColumnView>& columns = table.view.columns;
    std::stable_partition(columns.begin(), columns.end(), [](const ColumnView& column) { return column.name == "id"; });
    if (table.view.find("id") == nullptr) {
        table.keyed = false;
    }

    const std::size_t firstJob = jobs.size();
    for (const ColumnView& column : columns) {
        for (std::size_t component = 0; component < componentCount(column.type); ++component) {
            ComponentJob job;
            job.words = std::span(column.components[component], table.view.rows);
            job.precision = holdsFloats(column.type) ? column.precision : 0;
            job.match = &table.match;
            job.track = &tracks_[sequence::trackName(table.name, column.name, component)];
            jobs.push_back(std::move(job));
        }
    }

    if (table.keyed) {
        // A reader needs the ids before it can match any rows, so the ids themselves are predicted row by row.
        static const sequence::RowMatch rowByRow;
        ComponentJob& ids = jobs[firstJob];
        ids.match = &rowByRow;
        table.match = sequence::matchRows(ids.track->value, ids.words);
    }
}

void SequenceWriter::encode(ComponentJob& job) const {
    job.encoded = encodeComponent(job.words, job.precision, frameCount_, startsGroup(), *job.match, *job.track);
    if (job.encoded.residuals.size() > sequence::largestInlineResiduals) {
        job.compressed = compressSequenceBlock(job.encoded.residuals, residualCompression);
    }
}

void SequenceWriter::writeDirectory(const std::vector<NamedTable>& tables, const std::vector<ComponentJob>& jobs) {
    runtime::ByteWriter directory;
    directory.write<std::uint32_t>(static_cast<std::uint32_t>(tables.size()));

    std::size_t nextJob = 0;
    for (const NamedTable& table : tables) {
        directory.text(table.name);
        directory.write<std::uint32_t>(static_cast<std::uint32_t>(table.view.rows));
        directory.write<std::uint8_t>(static_cast<std::uint8_t>(table.keyed));
        directory.write<std::uint32_t>(static_cast<std::uint32_t>(table.view.columns.size()));

        for (const ColumnView& column : table.view.columns) {
            directory.text(column.name);
            directory.write<ColumnType>(column.type);
            for (std::size_t component = 0; component < componentCount(column.type); ++component) {
                writeComponent(jobs[nextJob], directory);
                ++nextJob;
            }
        }
    }

    const std::vector<std::byte> compressed = compressSequenceBlock(directory.bytes(), directoryCompression);
    writeBlock(compressed, directory.bytes().size(), index_);
}

void SequenceWriter::writeComponent(const ComponentJob& job, runtime::ByteWriter& directory) {
    directory.write<sequence::Predictor>(job.encoded.predictor);
    directory.write<std::int8_t>(job.encoded.exponent);
    directory.write<std::uint8_t>(job.encoded.bits);

    if (job.compressed.empty()) {
        directory.append(job.encoded.residuals);
    } else {
        writeBlock(job.compressed, job.encoded.residuals.size(), directory);
    }
}

void SequenceWriter::writeBlock(runtime::ByteSpan stored, std::size_t plainSize, runtime::ByteWriter& references) {
    const auto [known, isNew] = blockOffsets_.try_emplace(runtime::fingerprint(stored), offset_);
    if (isNew) {
        sink_(stored);
        offset_ += stored.size();
    }

    const std::uint64_t blockOffset = known->second;
    references.write<std::uint64_t>(blockOffset);
    references.write<std::uint32_t>(static_cast<std::uint32_t>(stored.size()));
    references.write<std::uint32_t>(static_cast<std::uint32_t>(plainSize));
    references.write<std::uint64_t>(runtime::checksum(stored));
}

void SequenceWriter::finish() {
    index_.write<std::uint32_t>(frameCount_);
    index_.write<std::uint32_t>(framesPerGroup);
    const std::uint64_t indexChecksum = runtime::checksum(index_.bytes());
    index_.write<std::uint64_t>(indexChecksum);
    sink_(index_.bytes());
}

}  // namespace kiln::formats
