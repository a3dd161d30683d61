#include "sequence_reader.h"

#include <zstd.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "checksum.h"

namespace kiln::runtime {
namespace {

using namespace sequence;

BlockReference readReference(ByteReader& reader) {
    return {reader.read<std::uint64_t>(), reader.read<std::uint32_t>(), reader.read<std::uint32_t>(),
            reader.read<std::uint64_t>()};
}

void unpack(ByteSpan packed, unsigned bits, std::span<std::uint32_t> words) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(packed.data());
    const std::size_t rows = words.size();
    if (bits == 4) {
        const std::size_t half = packed.size();
        std::transform(bytes, bytes + half, words.data(), [](unsigned byte) { return byte & 15U; });
        std::transform(bytes, bytes + (rows - half), words.data() + half, [](unsigned byte) { return byte >> 4U; });
        return;
    }
    std::ranges::fill(words, 0U);
    for (unsigned shift = 0; shift < bits; shift += 8, bytes += rows) {
        std::transform(bytes, bytes + rows, words.data(), words.data(),
                       [shift](unsigned byte, std::uint32_t word) { return word | (byte << shift); });
    }
}

void addPrediction(Predictor predictor, const Track& track, std::span<std::uint32_t> words) {
    const std::uint32_t valueMask = predictor >= Predictor::PreviousFrame ? ~0U : 0U;
    const std::uint32_t changeMask = predictor == Predictor::Linear ? ~0U : 0U;
    const std::uint32_t* value = track.value.data();
    const std::uint32_t* change = track.change.data();
    for (std::size_t row = 0; row < words.size(); ++row) {
        const std::uint32_t difference = (words[row] >> 1U) ^ (0U - (words[row] & 1U));
        words[row] = difference + (value[row] & valueMask) + (change[row] & changeMask);
    }
    if (predictor == Predictor::PreviousRow) {
        std::partial_sum(words.begin(), words.end(), words.begin());
    }
}

template <std::size_t Width>
void interleave(const std::vector<const Track*>& tracks, std::size_t rows, std::uint32_t* out) {
    std::array<const std::uint32_t*, Width> words{};
    std::array<float, Width> steps{};
    std::array<std::uint32_t, Width> rawMasks{};
    for (std::size_t component = 0; component < Width; ++component) {
        const Track& track = *tracks[component];
        expectIntact(track.value.size() == rows, "a column stands twice");
        words[component] = track.value.data();
        steps[component] = track.exponent == lossless ? 1 : std::ldexp(1.0F, track.exponent);
        rawMasks[component] = track.exponent == lossless ? ~0U : 0U;
    }
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t component = 0; component < Width; ++component) {
            const std::uint32_t word = words[component][row];
            const float scaled = static_cast<float>(static_cast<std::int32_t>(word)) * steps[component];
            out[row * Width + component] =
                (word & rawMasks[component]) | (std::bit_cast<std::uint32_t>(scaled) & ~rawMasks[component]);
        }
    }
}

std::vector<Part> partsOf(const Table& table) {
    const auto materials = table.ints("material");
    const auto counts = table.ints("index_count");
    expectIntact(materials.size() == counts.size(), "its parts are incomplete");
    std::vector<Part> parts;
    std::uint32_t first = 0;
    for (std::size_t row = 0; row < counts.size(); ++row) {
        parts.push_back({static_cast<std::uint32_t>(materials[row]), first, static_cast<std::uint32_t>(counts[row])});
        first += parts.back().indexCount;
    }
    return parts;
}

}  // namespace

SequenceReader::SequenceReader(FileBytes file, std::size_t largestFrame)
    : file_(std::move(file)), largestFrame_(largestFrame), zstd_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
    if (!zstd_) {
        throw std::bad_alloc();
    }
    ByteReader header(file_.bytes);
    expectIntact(textOf(header.take(magic.size())) == magic, "it is not a frame sequence");
    const auto fileVersion = header.read<std::uint32_t>();
    if (fileVersion > version) {
        throw Failure(ErrorCode::TooNew, "sequence version " + std::to_string(fileVersion) + " needs a newer loader");
    }
    const std::size_t trailerStart = file_.bytes.size() - trailerSize;
    ByteReader trailer(slice(file_.bytes, trailerStart, trailerSize));
    const std::size_t frames = trailer.read<std::uint32_t>();
    groupLength_ = trailer.read<std::uint32_t>();
    const ByteSpan covered = slice(file_.bytes, trailerStart - frames * referenceSize, frames * referenceSize + 8);
    expectIntact(checksum(covered) == trailer.read<std::uint64_t>() && groupLength_ > 0, "its index is damaged");
    ByteReader index(covered);
    index_.resize(frames);
    std::ranges::generate(index_, [&] { return readReference(index); });
}

Frame SequenceReader::read(std::size_t frame) {
    expectIntact(frame < index_.size(), "it has too few frames");
    const auto wanted = static_cast<std::uint32_t>(frame);
    std::uint32_t next = wanted - wanted % groupLength_;
    if (current_ && *current_ >= next && *current_ <= wanted) {
        next = *current_ + 1;
    }
    current_.reset();
    for (; next <= wanted; ++next) {
        decodeFrame(next);
    }
    current_ = wanted;
    return assemble();
}

void SequenceReader::expectRoom(std::uint64_t bytes) const {
    if (bytes > largestFrame_) {
        throw Failure(ErrorCode::System, "a frame is larger than the " + std::to_string(largestFrame_) +
                                             " bytes of `LibraryOptions::largestFrame`");
    }
}

void SequenceReader::inflate(const BlockReference& block, std::vector<std::byte>& plain) {
    const ByteSpan stored = slice(file_.bytes, block.offset, block.storedSize);
    expectIntact(checksum(stored) == block.checksum, "a block fails its checksum");
    expectRoom(block.plainSize);
    plain.resize(block.plainSize);
    const std::size_t size = ZSTD_decompressDCtx(zstd_.get(), plain.data(), plain.size(), stored.data(), stored.size());
    expectIntact(size == plain.size(), "a block does not decompress");
}

void SequenceReader::decodeFrame(std::uint32_t frame) {
    inflate(index_[frame], directory_);
    ByteReader directory(directory_);
    tables_.clear();
    frameBytes_ = 0;
    for (auto tables = directory.read<std::uint32_t>(); tables > 0; --tables) {
        decodeTable(directory, frame);
    }
    applyChangedBricks(frame);
}

std::vector<Cell> SequenceReader::cellsIn(std::string_view table) const {
    const auto found = tables_.find(table);
    std::vector<Cell> cells(found != tables_.end() ? found->second.rows : 0);
    for (std::size_t axis = 0; axis < 3 && !cells.empty(); ++axis) {
        expectIntact(found->second.columns.size() == 3 &&
                         found->second.columns[axis].components[0]->value.size() == cells.size(),
                     "its bricks are malformed");
        for (std::size_t row = 0; row < cells.size(); ++row) {
            cells[row][axis] = static_cast<std::int32_t>(found->second.columns[axis].components[0]->value[row]);
        }
    }
    return cells;
}

void SequenceReader::applyChangedBricks(std::uint32_t frame) {
    if (frame % groupLength_ == 0) {
        voxels_.clear();
    }
    const std::vector<Cell> changed = cellsIn(changedBricksTable);
    if (changed.empty()) {
        return;
    }
    const auto slots = tables_.find(changedSlotsTable);
    expectIntact(slots != tables_.end() && slots->second.columns.size() == 1, "its voxels are malformed");
    ByteReader bytes(std::as_bytes(std::span(slots->second.columns[0].components[0]->value)));
    for (const Cell& first : changed) {
        const auto& brick = voxels_[first] = bytes.read<VoxelBricks::mapped_type>();
        if (brick == VoxelBricks::mapped_type{}) {
            voxels_.erase(first);
        }
    }
}

void SequenceReader::addBricks(Frame& frame) const {
    struct Storage {
        std::shared_ptr<const void> tables;
        std::vector<Cell> bricks;
        std::vector<std::uint8_t> slots;
    };
    const auto storage = std::make_shared<Storage>(Storage{frame.storage, cellsIn(bricksTable), {}});
    expectIntact(
        frame.cells.rows == storage->bricks.size() * brickCells && (storage->bricks.empty() || voxels_.empty()),
        "its cells do not fill its bricks");
    for (const auto& [first, slots] : voxels_) {
        storage->bricks.push_back(first);
        storage->slots.insert(storage->slots.end(), slots.begin(), slots.end());
    }
    const std::vector<Cell> dirty = cellsIn(dirtyTable);
    frame.dirty = dirty.size() == 2 ? CellBox{dirty[0], dirty[1]} : CellBox();
    frame.bricks = storage->bricks;
    frame.slots = storage->slots;
    frame.storage = storage;
}

void SequenceReader::decodeTable(ByteReader& directory, std::uint32_t frame) {
    const std::string name = directory.text();
    TableTracks& table = tables_[name];
    table.rows = directory.read<std::uint32_t>();
    expectRoom(table.rows);  // It may have no column.
    const bool keyed = directory.read<std::uint8_t>() != 0;
    RowMatch match;
    for (auto columns = directory.read<std::uint32_t>(); columns > 0; --columns) {
        ColumnTracks column{directory.text(), directory.read<ColumnType>(), {}};
        expectIntact(column.type <= ColumnType::Bool, "a column has an unknown type");
        for (std::size_t component = 0; component < componentCount(column.type); ++component) {
            Track& track = tracks_[trackName(name, column.name, component)];
            const bool isKey = keyed && table.columns.empty();
            const std::vector<std::uint32_t> previousIds = isKey ? track.value : std::vector<std::uint32_t>();
            decodeComponent(directory, frame, table.rows, match, track);
            if (isKey) {
                match = matchRows(previousIds, track.value);
            }
            column.components.push_back(&track);
        }
        table.columns.push_back(std::move(column));
    }
}

void SequenceReader::decodeComponent(ByteReader& directory, std::uint32_t frame, std::size_t rows,
                                     const RowMatch& match, Track& track) {
    const auto predictor = directory.read<Predictor>();
    const auto exponent = directory.read<std::int8_t>();
    const unsigned bits = directory.read<std::uint8_t>();
    expectIntact(predictor <= Predictor::Linear && (bits == 4 || bits % 8 == 0) && bits <= 32, "a codec is unknown");
    frameBytes_ += std::uint64_t{rows} * sizeof(std::uint32_t);
    expectRoom(frameBytes_);
    const std::size_t size = residualBytes(rows, bits);
    ByteSpan packed;
    if (size <= largestInlineResiduals) {
        packed = directory.take(size);
    } else {
        inflate(readReference(directory), residuals_);
        packed = slice(residuals_, 0, size);
    }
    track.begin(frame, frame % groupLength_ == 0, exponent, rows, match);
    words_.resize(rows);
    unpack(packed, bits, words_);
    addPrediction(predictor, track, words_);
    track.finish(words_, match);
}

Frame SequenceReader::assemble() const {
    std::size_t total = 0;
    for (const auto& [name, table] : tables_) {
        for (const ColumnTracks& column : table.columns) {
            total += table.rows * column.components.size();
        }
    }
    const std::shared_ptr<void> storage(::operator new(total * 4), [](void* memory) { ::operator delete(memory); });
    auto* next = static_cast<std::uint32_t*>(storage.get());
    const auto take = [&](std::string_view name) {
        Table table;
        const auto found = tables_.find(name);
        if (found == tables_.end()) {
            return table;
        }
        table.rows = found->second.rows;
        for (const ColumnTracks& column : found->second.columns) {
            constexpr std::array byWidth{interleave<1>, interleave<2>, interleave<3>, interleave<4>};
            byWidth.at(column.components.size() - 1)(column.components, table.rows, next);
            const std::span words(next, table.rows * column.components.size());
            table.columns.push_back({column.name, column.type, std::as_bytes(words)});
            next += words.size();
        }
        return table;
    };

    Frame frame{.points = take(pointsTable), .storage = storage, .cells = take(cellsTable)};
    if (tables_.contains(bricksTable) || tables_.contains(changedBricksTable)) {
        addBricks(frame);
    }
    for (std::size_t index = 0; tables_.contains(shapeTable(index, "vertices")); ++index) {
        Shape& shape = frame.shapes.emplace_back();
        shape.mesh.vertices = take(shapeTable(index, "vertices"));
        shape.mesh.indexBytes = std::as_bytes(take(shapeTable(index, "indices")).ints("index"));
        shape.mesh.parts = partsOf(take(shapeTable(index, "parts")));
        shape.instances = take(shapeTable(index, "instances"));
        shape.instanceShapes = shape.instances.ints(instanceShapeColumn);
        std::erase_if(shape.instances.columns, [](const Column& column) { return column.name == instanceShapeColumn; });
    }
    return frame;
}

}  // namespace kiln::runtime
