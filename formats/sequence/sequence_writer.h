// Writes frame sequences.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "common/views.h"
#include "runtime/sequence_format.h"

namespace kiln::formats {

/// Streams frames into the format of runtime/sequence_format.h, and holds on to only the last of them.
/// Values must be finite, and the ids of points and of instances unique within a frame.
class SequenceWriter {
public:
    SequenceWriter(Sink sink, ForEach forEach);

    void addPoints(const TableView& points);
    void addModel(std::span<const ShapeView> shapes);
    /// `cells` has 512 rows for each brick.
    void addVolume(std::span<const runtime::Cell> bricks, const TableView& cells);
    void addVoxels(runtime::sequence::VoxelBricks bricks);
    void finish();

    /// Names the compressor's version, which shapes the bytes.
    static std::string codec();

private:
    struct NamedTable {
        std::string name;
        TableView view;
        bool keyed = false;  ///< Rows are matched with the previous frame's by id, if the table has that column.
        runtime::sequence::RowMatch match;
    };
    struct ComponentJob;

    bool startsGroup() const;
    void addFrame(std::vector<NamedTable> tables);
    /// Moves the table's ids to the front, matches its rows, and adds a job for each of its components.
    void planTable(NamedTable& table, std::vector<ComponentJob>& jobs);
    void encode(ComponentJob& job) const;
    void writeDirectory(const std::vector<NamedTable>& tables, const std::vector<ComponentJob>& jobs);
    void writeComponent(const ComponentJob& job, runtime::ByteWriter& directory);
    /// Writes a compressed block unless an equal one is stored already, and adds a reference to it to `references`.
    void writeBlock(std::span<const std::byte> stored, std::size_t plainSize, runtime::ByteWriter& references);

    Sink sink_;
    ForEach forEach_;
    std::uint64_t offset_ = runtime::sequence::headerSize;
    std::uint32_t frameCount_ = 0;
    runtime::ByteWriter index_;
    runtime::sequence::Tracks tracks_;
    runtime::sequence::VoxelBricks previousVoxels_;
    std::map<std::string, std::uint64_t> blockOffsets_;  ///< Where each stored block starts, by its fingerprint.
};

}  // namespace kiln::formats
