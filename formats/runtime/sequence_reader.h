#pragma once

#include <memory>
#include <optional>

#include "kiln/runtime/asset.h"
#include "sequence_format.h"

struct ZSTD_DCtx_s;

namespace kiln::runtime {

/// Decodes a sequence. Reading frames in order costs one frame each; a seek costs at most one group.
/// For one thread at a time. Damage throws a Failure, and leaves the other groups readable.
class SequenceReader {
public:
    explicit SequenceReader(FileBytes file, std::size_t largestFrame = SIZE_MAX);

    std::size_t frameCount() const { return index_.size(); }
    Frame read(std::size_t frame);

private:
    struct ColumnTracks {
        std::string name;
        ColumnType type;
        std::vector<const sequence::Track*> components;
    };
    struct TableTracks {
        std::size_t rows = 0;
        std::vector<ColumnTracks> columns;
    };

    void expectRoom(std::uint64_t bytes) const;
    void inflate(const sequence::BlockReference& block, std::vector<std::byte>& plain);
    void decodeFrame(std::uint32_t frame);
    void decodeTable(ByteReader& directory, std::uint32_t frame);
    void decodeComponent(ByteReader& directory, std::uint32_t frame, std::size_t rows, const sequence::RowMatch& match,
                         sequence::Track& track);
    /// The rows of a table of x, y and z; none if the frame lacks it.
    std::vector<Cell> cellsIn(std::string_view table) const;
    void applyChangedBricks(std::uint32_t frame);
    Frame assemble() const;
    void addBricks(Frame& frame) const;

    FileBytes file_;
    std::size_t largestFrame_;
    std::uint64_t frameBytes_ = 0;  ///< Of the frame that is being decoded, so far.
    std::vector<sequence::BlockReference> index_;
    std::uint32_t groupLength_ = 1;
    std::shared_ptr<ZSTD_DCtx_s> zstd_;
    std::optional<std::uint32_t> current_;
    sequence::Tracks tracks_;
    std::map<std::string, TableTracks, std::less<>> tables_;
    sequence::VoxelBricks voxels_;
    std::vector<std::byte> directory_;
    std::vector<std::byte> residuals_;
    std::vector<std::uint32_t> words_;
};

}  // namespace kiln::runtime
