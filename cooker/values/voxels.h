#pragma once

#include "kiln/runtime/output.h"
#include "values/attributes.h"

namespace kiln {

using glm::ivec3;

/// A dense grid of cubes, with X fastest and then Y.
struct CellGrid {
    vec3 corner{0};
    float cell = 1;
    ivec3 counts{0};

    /// Throws CookError unless that many cells, of so many bytes each, fit into memory.
    static ivec3 checkedCounts(glm::dvec3 counts, double bytesEach);

    std::size_t size() const { return indexOf({0, 0, counts.z}); }
    std::size_t indexOf(ivec3 at) const { return runtime::indexIn({counts.x, counts.y, counts.z}, {at.x, at.y, at.z}); }
    ivec3 placeOf(std::size_t index) const {
        const glm::uvec3 wide = counts;
        const auto at = static_cast<std::uint32_t>(index);
        return {at % wide.x, at / wide.x % wide.y, at / wide.x / wide.y};
    }
    bool holds(ivec3 at) const { return runtime::isWithin({at.x, at.y, at.z}, {counts.x, counts.y, counts.z}); }
    vec3 centreOf(ivec3 at) const { return corner + (vec3(at) + 0.5F) * cell; }
    Box box() const { return {corner, corner + vec3(counts) * cell}; }
    /// The first and the last cell whose centres are in a box.
    std::pair<ivec3, ivec3> cellsIn(const Box& within) const;
    Column centres() const;

    bool operator==(const CellGrid&) const = default;
};

/// Calls `visit` with each place from `first` to `last`, X fastest.
template <class Visit>
void forEachPlace(ivec3 first, ivec3 last, const Visit& visit) {
    for (ivec3 at = first; at.z <= last.z; ++at.z) {
        for (at.y = first.y; at.y <= last.y; ++at.y) {
            for (at.x = first.x; at.x <= last.x; ++at.x) {
                visit(at);
            }
        }
    }
}

struct Voxels {
    CellGrid grid;
    Array<std::uint8_t> slots;                   ///< 0 is empty.
    std::vector<runtime::PaletteEntry> palette;  ///< By slot. Those past its end are white.
};

using VoxelsPtr = std::shared_ptr<const Voxels>;

}  // namespace kiln
