// The layout of the gas solver's arrays, and parallel loops over them.
#pragma once

#include "math/parallel.h"
#include "math/simd.h"
#include "values/voxels.h"

namespace kiln {

using GasArray = std::vector<float>;

/// One array for each axis, over that axis's faces.
using Faces = std::array<GasArray, 3>;

/// The places from one corner to the other. It is empty if `last` is below `first`.
struct CellRange {
    ivec3 first{1};
    ivec3 last{0};
};

/// Cells count from 1, with a border of zeros around them. A velocity's component is stored for the face before each
/// cell, so the faces of an axis reach one further along it than the cells do.
struct GasGrid {
    /// Stands in place of an axis for a quantity that is stored at the cells' centres and not on faces.
    static constexpr std::size_t atCentres = 3;
    /// What each side of an array has beyond the cells: a border at both ends, and the last face.
    static constexpr int padding = 3;
    /// The floats in the widest SIMD vector.
    static constexpr std::size_t widestVector = 16;

    explicit GasGrid(ivec3 cells)
        : counts(cells), strides{1, cells.x + padding, std::ptrdiff_t{cells.x + padding} * (cells.y + padding)} {}

    /// Makes an array of zeros, with room for a whole vector to be read at the last row.
    GasArray array() const { return GasArray(indexOf({0, 0, counts.z + padding}) + widestVector); }

    std::size_t indexOf(ivec3 place) const {
        return static_cast<std::size_t>(place.x + place.y * strides[1] + place.z * strides[2]);
    }

    std::size_t rowOf(std::size_t index) const { return index / static_cast<std::size_t>(strides[1]); }

    /// The place of the last face of an axis, or of the last cell.
    ivec3 last(std::size_t axis = atCentres) const { return counts + ivec3(axis == 0, axis == 1, axis == 2); }

    /// Calls `body(z)` for each layer up to `last`, on all threads.
    template <class Body>
    void forEachLayer(ivec3 last, const Body& body) const {
        constexpr std::ptrdiff_t cellsPerTask = 16384;
        const auto layerCount = static_cast<std::size_t>(last.z);
        const auto layersPerTask = static_cast<std::size_t>(cellsPerTask / strides[2] + 1);
        const auto visitLayer = [&](std::size_t layer) { body(static_cast<int>(layer) + 1); };
        parallelFor(layerCount, visitLayer, layersPerTask);
    }

    /// Zeroes the layers that hold cells or faces, on all threads.
    void clear(GasArray& values) const {
        forEachLayer(counts + 1, [&](int z) { std::fill_n(&values[indexOf({0, 0, z})], strides[2], 0.0F); });
    }

    /// Calls `body(first, count)` with the indices of each row up to `last`, on all threads.
    template <class Body>
    void forEachRow(ivec3 last, const Body& body) const {
        forEachLayer(last, [&](int z) {
            vectorised([&] {
                for (int y = 1; y <= last.y; ++y) {
                    body(indexOf({1, y, z}), static_cast<std::size_t>(last.x));
                }
            });
        });
    }

    /// Calls `body(index)` for each cell up to `last`. The loop is vectorised, so no call may read what another writes,
    /// and `body` should capture by value.
    template <class Body>
    void forEach(ivec3 last, const Body& body) const {
        forEachRow(last, [&](std::size_t first, std::size_t count) {
            // A local copy lets the compiler keep the captures in registers.
            const Body local = body;
#pragma omp simd
            for (std::size_t index = first; index < first + count; ++index) {
                local(static_cast<std::ptrdiff_t>(index));
            }
        });
    }

    ivec3 counts;
    std::array<std::ptrdiff_t, 3> strides;
};

}  // namespace kiln
