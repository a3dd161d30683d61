// Sums over the triangles around each vertex, in parallel.
#pragma once

#include <algorithm>

#include "math/parallel.h"
#include "values/geometry.h"

namespace kiln {

/// Sums something over the triangles at each vertex. `measure(a, b, c)` looks at a triangle, and
/// `add(sum, measured, next, previous)` adds it at one corner.
/// Each thread owns a range of vertices and adds in triangle order, so the sums do not depend on the thread count.
template <class Sum, class Measure, class Add>
Array<Sum> accumulateAtVertices(const Mesh& mesh, const Measure& measure, const Add& add) {
    // Every range reads all the triangles, so ranges are few and large.
    constexpr std::size_t fewestVerticesPerRange = 16384;
    const std::size_t mostRanges = std::min<std::size_t>(threadCount(), 16);
    const std::size_t rangeCount = std::clamp<std::size_t>(mesh.vertices.size / fewestVerticesPerRange, 1, mostRanges);
    const std::size_t rangeSize = mesh.vertices.size / rangeCount + 1;

    Array<Sum> sums(mesh.vertices.size);
    Sum* const sharedSums = sums.edit();
    parallelRanges(sums.size(), rangeSize, [&](std::size_t first, std::size_t last) {
        // The loop works on local copies, which the compiler need not reload after each store.
        Sum* const out = sharedSums;
        const Measure localMeasure = measure;
        const std::uint32_t* const end = mesh.indices.end();

        // A vertex below `first` wraps around to a huge number, so one comparison tests both ends of the range.
        const std::size_t ownedCount = last - first;
        const auto owns = [first, ownedCount](std::uint32_t vertex) { return vertex - first < ownedCount; };

        std::fill(out + first, out + last, Sum{});
        for (const std::uint32_t* corners = mesh.indices.begin(); corners != end; corners += 3) {
            const std::uint32_t a = corners[0];
            const std::uint32_t b = corners[1];
            const std::uint32_t c = corners[2];
            if (!owns(a) && !owns(b) && !owns(c)) {
                continue;
            }

            const auto measured = localMeasure(a, b, c);
            if (owns(a)) {
                add(out[a], measured, b, c);
            }
            if (owns(b)) {
                add(out[b], measured, c, a);
            }
            if (owns(c)) {
                add(out[c], measured, a, b);
            }
        }
    });
    return sums;
}

}  // namespace kiln
