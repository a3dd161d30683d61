// The data of one frame: tables of columns, meshes, instances and bricks.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/runtime/cells.h"

namespace kiln::runtime {

/// Every component takes four bytes. A bool is an int that is 0 or 1.
enum class ColumnType : std::uint8_t { Float, Vec2, Vec3, Vec4, Int, Bool };

constexpr bool holdsFloats(ColumnType type) { return type <= ColumnType::Vec4; }

constexpr std::size_t componentCount(ColumnType type) {
    switch (type) {
        case ColumnType::Vec2: return 2;
        case ColumnType::Vec3: return 3;
        case ColumnType::Vec4: return 4;
        default: return 1;
    }
}

/// One attribute of every row, tightly packed (xyzxyz...) and ready to upload.
struct Column {
    std::string name;
    ColumnType type = ColumnType::Float;
    std::span<const std::byte> bytes;

    /// Each view is empty if the column holds the other kind of number.
    std::span<const float> floats() const;
    std::span<const std::int32_t> ints() const;
};

struct Table {
    std::size_t rows = 0;
    std::vector<Column> columns;

    /// Returns null if there is no such column.
    const Column* find(std::string_view name) const;
    /// Each view is empty if there is no such column.
    std::span<const float> floats(std::string_view name) const;
    std::span<const std::int32_t> ints(std::string_view name) const;
};

/// A run of indices that is drawn with one of the output's materials.
struct Part {
    std::uint32_t material = 0;
    std::uint32_t firstIndex = 0;
    std::uint32_t indexCount = 0;
};

struct Mesh {
    Table vertices;
    std::span<const std::byte> indexBytes;
    std::size_t indexSize = 4;  ///< The bytes in one index: 2 or 4.
    std::vector<Part> parts;

    std::size_t indexCount() const { return indexBytes.size() / indexSize; }
    std::uint32_t index(std::size_t at) const;
};

/// A mesh, instances of shapes that come later in the frame, or both.
struct Shape {
    Mesh mesh;
    Table instances;                               ///< Placed by `position`, `rotation` and `scale`.
    std::span<const std::int32_t> instanceShapes;  ///< For each instance, its index in `Frame::shapes`.
};

/// One level of an output at one moment. Its spans stay valid for as long as the frame does.
struct Frame {
    std::vector<Shape> shapes;  ///< A model; the first shape is its root.
    Table points;
    std::shared_ptr<const void> storage;

    /// For a volume or voxels, the first cell of each brick that is not empty, ordered by Z, Y and X.
    std::span<const Cell> bricks;
    Table cells;                          ///< A volume's layers, with 512 rows for each brick.
    std::span<const std::uint8_t> slots;  ///< The palette slots of voxels, 512 for each brick.
    CellBox dirty;  ///< Encloses the voxels that differ from the previous frame, or all voxels in frame 0.
};

using FramePtr = std::shared_ptr<const Frame>;

/// One copy of a mesh, with its nested instances multiplied out.
struct Placement {
    std::size_t shape = 0;
    /// The X, Y and Z axes and then the translation, relative to the output's origin.
    std::array<float, 12> transform{1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0};
    std::array<float, 4> color{1, 1, 1, 1};
};

/// Visits every copy of every mesh that has triangles.
void forEachPlacement(const Frame& frame, const std::function<void(const Placement&)>& visit);

}  // namespace kiln::runtime
