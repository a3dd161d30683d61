#pragma once

#include "math/parallel.h"
#include "math/simd.h"
#include "values/voxels.h"

namespace kiln {

using GasArray = std::vector<float>;

/// How the solver's arrays are laid out. Cells count from 1, with a border of zeros around them. The entry of a
/// velocity's component at a cell is that of the face before it, so faces reach one further along their axis.
struct GasGrid {
    explicit GasGrid(ivec3 cells)
        : counts(cells), strides{1, cells.x + 3, std::ptrdiff_t{cells.x + 3} * (cells.y + 3)} {}

    /// With room for a whole vector to be read at the last row.
    GasArray array() const { return GasArray(indexOf({0, 0, counts.z + 3}) + 16); }
    std::size_t indexOf(ivec3 place) const {
        return static_cast<std::size_t>(place.x + place.y * strides[1] + place.z * strides[2]);
    }
    /// The last cell, or for an axis below 3 its last face.
    ivec3 last(std::size_t axis = 3) const { return counts + ivec3(axis == 0, axis == 1, axis == 2); }

    /// Calls `body(first, count)` for each row up to `last`, on all threads.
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

    template <class Body>
    void forEachLayer(ivec3 last, const Body& body) const {
        parallelFor(
            static_cast<std::size_t>(last.z), [&](std::size_t layer) { body(static_cast<int>(layer) + 1); },
            static_cast<std::size_t>(16384 / strides[2] + 1));
    }

    /// Calls `body(index)` for each cell up to `last`. No call may read what another writes, so that it vectorises.
    template <class Body>
    void forEach(ivec3 last, const Body& body) const {
        forEachRow(last, [&](std::size_t first, std::size_t count) {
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

/// One array for each axis, over its faces.
using Faces = std::array<GasArray, 3>;

}  // namespace kiln
