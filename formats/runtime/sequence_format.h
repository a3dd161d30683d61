// A frame sequence (.kseq). It is written front to back without seeking, every byte that matters is under a checksum,
// and any frame decodes from the start of its group. All fields are little-endian.
//
//   header     "KSEQ", u32 version
//   blocks     zstd frames: directories, and residuals too large to stand in one
//   index      a block reference for each frame's directory
//   trailer    u32 frames, u32 frames in a group, u64 XXH3 of the index and those two fields
//
//   reference  u64 offset, u32 stored size, u32 plain size, u64 XXH3 of the stored bytes
//   text       u32 length, bytes
//   directory  u32 tables; for each: text name, u32 rows, u8 keyed, u32 columns; for each: text name, u8 type; for
//              each component: u8 predictor, i8 exponent, u8 bits, then the residuals or a reference to them
//
// A component is a 32-bit word for each row: its own bits, or the nearest multiple of 2^exponent. A residual is the
// zigzag difference between a word and its prediction. Residuals of 4 bits are packed with the first half of the rows
// in the low nibbles; wider ones are split into byte planes, lowest first. The first column of a keyed table is `id`,
// and its other columns are predicted from the row that had the same id. Equal blocks are stored once.
//
// Points are the table "points". Shape n of a model is "n.vertices", "n.indices", "n.parts" and "n.instances".
// A volume is "bricks", with the int columns x, y and z, and "cells". Voxels are "changed.bricks", with those that
// differ from the frame before, or at the start of a group all that are not empty; "changed.slots", with four slots
// in each word, lowest first; and "dirty", whose two rows are the corners of a box.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "bytes.h"
#include "kiln/runtime/cells.h"

namespace kiln::runtime::sequence {

constexpr std::string_view magic = "KSEQ";
constexpr std::uint32_t version = 1;
constexpr std::size_t headerSize = 8;
constexpr std::size_t referenceSize = 24;
constexpr std::size_t trailerSize = 16;
constexpr std::size_t largestInlineResiduals = 2048;
constexpr std::int8_t lossless = 127;  ///< In place of an exponent.

constexpr std::string_view pointsTable = "points";
constexpr std::string_view bricksTable = "bricks";
constexpr std::string_view cellsTable = "cells";
constexpr std::string_view changedBricksTable = "changed.bricks";
constexpr std::string_view changedSlotsTable = "changed.slots";
constexpr std::string_view dirtyTable = "dirty";
constexpr std::string_view instanceShapeColumn = "#shape";

inline std::string shapeTable(std::size_t shape, const char* table) { return std::to_string(shape) + "." + table; }

struct BrickOrder {
    bool operator()(const Cell& a, const Cell& b) const {
        return std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend());
    }
};

/// Those that are not empty, by their first cells.
using VoxelBricks = std::map<Cell, std::array<std::uint8_t, brickCells>, BrickOrder>;

enum class Predictor : std::uint8_t {
    Zero,
    PreviousRow,
    PreviousFrame,
    Linear,  ///< The previous frame plus its last change.
};

struct BlockReference {
    std::uint64_t offset = 0;
    std::uint32_t storedSize = 0;
    std::uint32_t plainSize = 0;
    std::uint64_t checksum = 0;
};

constexpr std::size_t residualBytes(std::size_t rows, unsigned bits) { return (rows * bits + 7) / 8; }

/// Which row of the previous frame each row of this one continues.
struct RowMatch {
    bool unchanged = true;
    std::vector<std::int32_t> previous;  ///< -1 for a new row. Empty when unchanged.
    std::vector<std::uint32_t> born;
};

RowMatch matchRows(std::span<const std::uint32_t> previousIds, std::span<const std::uint32_t> ids);

/// What the encoder and the decoder both remember of one component.
struct Track {
    std::vector<std::uint32_t> value;
    std::vector<std::uint32_t> change;
    std::int8_t exponent = lossless;
    bool fresh = true;        ///< Nothing is known of the previous frame.
    std::uint32_t frame = 0;  ///< The last frame that had this component.

    /// Lines the history up with the rows of a new frame, or forgets it where it does not apply.
    void begin(std::uint32_t newFrame, bool startsGroup, std::int8_t newExponent, std::size_t rows,
               const RowMatch& match);
    /// Takes the frame's words, and leaves `words` as scratch space.
    void finish(std::vector<std::uint32_t>& words, const RowMatch& match);
};

using Tracks = std::map<std::string, Track>;

inline std::string trackName(std::string_view table, std::string_view column, std::size_t component) {
    return std::string(table) + "/" + std::string(column) + "/" + std::to_string(component);
}

}  // namespace kiln::runtime::sequence
