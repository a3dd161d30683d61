#pragma once

#include "math/parallel.h"
#include "values/geometry.h"

namespace kiln {

/// Sums something over the triangles at each vertex. `measure(a, b, c)` looks at a triangle, and
/// `add(sum, measured, next, previous)` adds it at one corner.
/// Each thread owns a range of vertices and adds in triangle order, so the sums do not depend on the thread count.
template <class Sum, class Measure, class Add>
Array<Sum> accumulateAtVertices(const Mesh& mesh, const Measure& measure, const Add& add) {
    Array<Sum> sums(mesh.vertices.size);
    const std::size_t ranges =
        std::clamp<std::size_t>(mesh.vertices.size / 16384, 1, std::min<std::size_t>(threadCount(), 16));
    parallelRanges(sums.size(), sums.size() / ranges + 1, [&, out = sums.edit()](std::size_t first, std::size_t last) {
        std::fill(out + first, out + last, Sum{});
        const auto owns = [first, count = last - first](std::uint32_t vertex) { return vertex - first < count; };
        const Measure ownMeasure = measure;
        Sum* const ownOut = out;
        for (const std::uint32_t *corner = mesh.indices.begin(), *end = mesh.indices.end(); corner != end;
             corner += 3) {
            const std::uint32_t a = corner[0], b = corner[1], c = corner[2];
            if (!owns(a) && !owns(b) && !owns(c)) {
                continue;
            }
            const auto measured = ownMeasure(a, b, c);
            if (owns(a)) {
                add(ownOut[a], measured, b, c);
            }
            if (owns(b)) {
                add(ownOut[b], measured, c, a);
            }
            if (owns(c)) {
                add(ownOut[c], measured, a, b);
            }
        }
    });
    return sums;
}

}  // namespace kiln
